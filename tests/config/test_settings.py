import pytest

from outrider.engine.config import OperatorPolicy
from outrider.sources.git import Git
from outrider.sources.home import config_folder
from outrider.sources.trees import CommitTree, FolderTree
from outrider.workflows.settings import load_goal_spec, load_manifest, load_operator_policy, load_repo_config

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


def test_the_first_name_wins_even_if_its_file_is_broken(repo):
    repo.write({".github/gittensory-miner.json": "{", ".loopover-miner.yml": "minerEnabled: false"})
    loaded = load_goal_spec(FolderTree(repo))
    assert loaded.spec.miner_enabled
    assert loaded.warnings[0].startswith(".github/gittensory-miner.json: not valid JSON at line 1")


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
    write_policy("policy.yml", b"submissionMode: observe\ncapLimits: {budjet: 1}")
    [warning] = load_operator_policy().warnings
    assert "capLimits.budjet is not a setting" in warning
