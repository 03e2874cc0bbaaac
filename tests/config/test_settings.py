import pytest

from outrider.engine.config import OperatorPolicy
from outrider.engine.globs import GOAL_SPEC
from outrider.sources.git import Git
from outrider.sources.home import config_folder
from outrider.sources.trees import CommitTree, FolderTree
from outrider.workflows.rules.one_tree import read_rules, recall_rules
from outrider.workflows.settings import (
    folder_goal_spec,
    load_goal_spec,
    load_manifest,
    load_operator_policy,
    load_repo_config,
)

SAVED_AS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]


def write_policy(name, data):
    config_folder().mkdir(exist_ok=True)
    (config_folder() / name).write_bytes(data)


def test_no_file_gives_the_defaults_in_silence(repo):
    tree = FolderTree(repo)
    for loaded in (load_goal_spec(tree), load_manifest(tree), load_repo_config(tree), load_operator_policy()):
        assert (loaded.spec, loaded.path, loaded.warnings) == (type(loaded.spec)(), None, ())


@pytest.mark.parametrize("encoding", SAVED_AS)
@pytest.mark.parametrize("text", ["\r\nwantedPaths:\r\n  - café/\r\n", '\r\n{"wantedPaths":\r\n\t["café/"]}\r\n'])
def test_files_as_windows_saves_them(repo, encoding, text):
    commit = repo.commit(dict.fromkeys([".github/loopover-miner.yml", ".loopover.yml"], text.encode(encoding)))
    for tree in (FolderTree(repo), CommitTree(Git.open(repo), commit)):
        for loaded in (load_goal_spec(tree), load_manifest(tree)):
            assert (loaded.spec.wanted_paths, loaded.warnings) == (("café/",), ())


@pytest.mark.parametrize("name", [".loopover-miner.yaml", ".github/LoopOver-Miner.YML", ".loopover-miner.yml.txt"])
def test_a_goal_spec_is_found_however_its_name_was_typed(repo, name):
    repo.write({name: "blockedPaths: [/db/]"})
    loaded = load_goal_spec(FolderTree(repo))
    assert (loaded.path, loaded.spec.blocked_paths) == (name, ("./db/",))


@pytest.mark.parametrize("glob", ["“café/”".encode(), "café/".encode("cp1252")])
def test_a_blocked_path_holds_as_other_editors_save_it(repo, glob):
    repo.write({".loopover-miner.yml": b"blockedPaths:\n- " + glob})
    assert GOAL_SPEC.matches_any(load_goal_spec(FolderTree(repo)).spec.blocked_paths, "café/menu.py")


def test_an_exact_name_comes_before_a_near_one():
    write_policy("Policy.yaml", b"maxIterations: 1")
    assert load_operator_policy().spec.max_iterations == 1
    write_policy("policy.json", b'{"maxIterations": 2}')
    assert load_operator_policy().spec.max_iterations == 2


@pytest.mark.parametrize(
    ("text", "enabled", "paused"),
    [
        ("minerEnabled: no", False, False),
        ("minerEnabled:false", False, False),
        ("miner_enabled: False", False, False),
        ("{minerEnabled: false}", False, False),
        ('{"minerEnabled": false,}', False, False),
        ("minerEnabled: false\nblockedPaths: [*.lock]", False, False),
        ("killSwitch.paused: true", True, True),
        ("killSwitch: true", True, True),
        ("killSwitch:\n\tpaused: true", True, True),
        ("killSwitch:\n\xa0\xa0paused: yes", True, True),
        ("# minerEnabled: false\nkillSwitch: {paused: no}", True, False),
        ('{"killSwitch": {"paused": false},}', True, False),
    ],
)
def test_a_stop_holds_though_it_is_written_wrongly(repo, text, enabled, paused):
    repo.write({".loopover-miner.yml": text})
    loaded = load_goal_spec(FolderTree(repo))
    assert (loaded.spec.miner_enabled, loaded.spec.kill_switch.paused) == (enabled, paused)
    assert loaded.faults


def test_a_project_is_bound_by_the_opt_out_of_its_repository(repo):
    repo.write({".loopover-miner.yml": "minerEnabled: false", "tool/CONTRIBUTING.md": "Welcome."})
    assert not folder_goal_spec(repo.path / "tool").spec.miner_enabled


def test_the_first_name_wins_even_if_its_file_is_broken(repo):
    repo.write({".github/gittensory-miner.json": "{", ".loopover-miner.yml": "minerEnabled: false"})
    loaded = load_goal_spec(FolderTree(repo))
    assert loaded.spec.miner_enabled
    assert loaded.warnings[0].startswith(".github/gittensory-miner.json: not valid JSON at line 1")
    assert "it comes before .loopover-miner.yml, whose opt-out" in loaded.faults[1]


def test_the_older_repo_config_counts_only_without_the_newer(repo):
    repo.write({".gittensory.yml": "calibration: {phase7LoopEnabled: true, prOutcomeWeight: x}"})
    older = load_repo_config(FolderTree(repo))
    assert older.spec.phase7.phase7_loop_enabled
    assert older.warnings[0].startswith(".gittensory.yml: calibration.prOutcomeWeight")
    repo.write({".loopover.yml": ""})
    assert not load_repo_config(FolderTree(repo)).spec.phase7.phase7_loop_enabled


def test_a_repository_cannot_supply_the_operator_policy(repo, monkeypatch):
    repo.write(dict.fromkeys(["policy.yml", ".loopover-ams.yml"], "submissionMode: enforce"))
    monkeypatch.chdir(repo)
    assert load_operator_policy().spec == OperatorPolicy()


@pytest.mark.parametrize("encoding", SAVED_AS)
def test_yaml_names_come_before_json_names(encoding):
    write_policy("policy.json", b'{"maxIterations": 1}')
    write_policy(".gittensory-ams.yml", "maxIterations: 2\r\n".encode(encoding))
    loaded = load_operator_policy()
    assert (loaded.spec.max_iterations, loaded.path) == (2, str(config_folder() / ".gittensory-ams.yml"))


def test_an_unreadable_policy_does_not_give_way_to_a_looser_one():
    write_policy("policy.json", b'{"submissionMode": "enforce"}')
    (config_folder() / "policy.yml").symlink_to("nowhere")
    loaded = load_operator_policy()
    assert loaded.spec == OperatorPolicy()
    assert "cannot read" in loaded.warnings[0]


def test_the_operator_hears_of_a_misspelled_limit_but_not_of_a_default():
    write_policy("policy.yml", b"submissionMode: observe\ncapLimits: {budjet: 1}\nowner: me")
    loaded = load_operator_policy()
    misspelt, foreign = loaded.warnings
    assert misspelt.endswith("capLimits.budjet is not a setting; write capLimits.budget")
    assert foreign.endswith("owner is not a setting, and is ignored")
    assert loaded.faults == (misspelt,)


@pytest.mark.parametrize("goal", ["blockedPaths: [db/]\nminerEnabled: no", "maxConcurrentClaims: 1e30"])
def test_rules_come_back_from_the_cache_as_they_were_read(repo, goal):
    manifest = "gate: {size: {maxFiles: 3}}\nreview: {pre_merge_checks: [{name: Plan, title_contains: plan}]}"
    commit = repo.commit(
        {".loopover-miner.yml": goal, ".loopover.yml": manifest, "CONTRIBUTING.md": "Disclose AI use."}
    )
    tree = CommitTree(Git.open(repo), commit)
    assert recall_rules(tree, commit) == recall_rules(tree, commit) == read_rules(tree)
