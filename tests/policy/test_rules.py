"""One answer for one clone: which copies of the rules count, and which may consent."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from outrider.sources.bases import find_base
from outrider.sources.git import Git
from outrider.sources.home import cache_folder
from outrider.store.database import database_path
from outrider.workflows.policy import policy
from outrider.workflows.rules import clone_rules, folder_rules
from tests.repositories import Repository

BAN = "We do not accept AI-generated contributions."
DISCLOSE = "If you use AI, you must disclose it in your pull request."
GOAL = ".loopover-miner.yml"
CONSENT = {GOAL: "execution: {liveModeOptIn: live}"}


def clone(repo, *options):
    copy = Repository.__new__(Repository)
    copy.path = repo.path.with_name("copy")
    repo.git("clone", "--quiet", *options, repo.path.as_uri(), str(copy.path))
    return copy


def consents(folder):
    return folder_rules(folder).goal.spec.execution.live_mode_opt_in == "live"


def places(folder):
    return [quote.place for quote in folder_rules(folder).policy.evidence]


def test_a_branch_older_than_the_ban_is_bound_and_told_where_the_ban_is(repo):
    start = repo.commit({"src/a.py": ""})
    repo.commit({"CONTRIBUTING.md": BAN})
    assert places(repo) == ["CONTRIBUTING.md:1"]
    repo.git("checkout", "-qb", "old", start)
    assert places(repo) == ["main:CONTRIBUTING.md:1"]
    assert places(repo.path / "src") == ["main:../CONTRIBUTING.md:1"]


def test_a_patch_can_add_restrictions_and_lift_none(repo):
    repo.commit({"CONTRIBUTING.md": DISCLOSE, GOAL: "blockedPaths: [db]\nminerEnabled: false"})
    repo.git("checkout", "-qb", "work")
    repo.commit({"CONTRIBUTING.md": None, ".loopover.yml": "wantedPaths: [src]"})
    repo.write({GOAL: f"blockedPaths: [ci]\nwantedPaths: [src]\n{CONSENT[GOAL]}"})
    rules = folder_rules(repo)
    goal = rules.goal.spec
    assert (rules.policy.conditions, rules.manifest.path, consents(repo)) == (("disclosure",), None, False)
    assert (goal.blocked_paths, goal.wanted_paths, goal.miner_enabled) == (("db", "ci"), ("src",), False)


def test_a_sparse_checkout_gives_the_answer_of_a_full_one(repo):
    repo.commit({"CONTRIBUTING.md": "See the [AI policy](notes/a.md).", "notes/a.md": "AI patches are welcome."})
    full = folder_rules(repo)
    repo.git("sparse-checkout", "set", "--cone", "src")
    assert not (repo.path / "notes").exists()
    assert folder_rules(repo) == full
    assert full.policy.stance == "welcome"


@pytest.mark.parametrize("options", [(), ("--bare",), ("--depth=1",), ("--no-checkout",), ("--single-branch",)])
def test_any_clone_of_the_default_branch_has_its_ban_and_its_consent(repo, options):
    tip = repo.commit({"docs/CONTRIBUTING.md": BAN, **CONSENT})
    copy = clone(repo, *options)
    rules = folder_rules(copy)
    assert (rules.policy.stance, rules.commit, consents(copy)) == ("banned", tip, True)


@pytest.mark.parametrize("options", [("--depth=1",), ("--single-branch",), ("--depth=1", "--bare")])
@pytest.mark.parametrize("branch", ["work", "develop"])
def test_a_clone_of_another_branch_gives_restrictions_and_no_consent(repo, branch, options):
    repo.commit()
    repo.git("checkout", "-qb", branch)
    repo.commit({"CONTRIBUTING.md": DISCLOSE, **CONSENT})
    repo.git("checkout", "-q", "main")
    copy = clone(repo, "--branch", branch, *options)
    rules = folder_rules(copy)
    assert (rules.policy.stance, rules.default_branch, consents(copy)) == ("conditional", None, False)


def test_a_fork_cannot_consent_for_a_project_that_was_never_fetched(repo):
    repo.commit(CONSENT)
    copy = clone(repo)
    copy.git("remote", "add", "upstream", str(repo))
    assert not consents(copy)
    copy.git("fetch", "-q", "upstream")
    assert consents(copy)


def test_the_base_of_a_patch_binds_it_where_the_default_branch_is_unknown(repo):
    repo.git("checkout", "-qb", "stable")
    base = repo.commit({"CONTRIBUTING.md": BAN})
    repo.commit({"CONTRIBUTING.md": None})
    assert clone_rules(Git.open(repo)).policy.allowed
    assert not clone_rules(Git.open(repo), base=base).policy.allowed


def test_a_project_in_a_subfolder_has_its_own_paths_and_cannot_consent(repo):
    repo.commit({GOAL: "blockedPaths: [ci]\nkillSwitch: {paused: true}"})
    repo.write({f"part/{GOAL}": f"blockedPaths: [db]\n{CONSENT[GOAL]}"})
    goal = folder_rules(repo.path / "part").goal.spec
    assert (goal.blocked_paths, goal.kill_switch.paused, consents(repo.path / "part")) == (("db",), True, False)
    assert clone_rules(Git.open(repo), repo.path / "part").goal.spec.blocked_paths == ("ci",)


@pytest.mark.parametrize("start", ["main", "develop"])
def test_among_usual_names_the_base_is_the_branch_that_the_work_left(repo, start):
    repo.commit()
    repo.git("checkout", "-qb", "develop")
    repo.commit({"a": "1"})
    repo.git("checkout", "-qb", "mine", start)
    repo.commit({"b": "1"})
    assert find_base(Git.open(repo)) == f"refs/heads/{start}"


def test_the_default_branch_of_the_fork_names_that_of_the_project(repo):
    repo.commit()
    repo.git("checkout", "-qb", "next")
    repo.commit({"a": "1"})
    copy = clone(repo)
    copy.git("remote", "add", "--fetch", "upstream", str(repo))
    assert find_base(Git.open(copy)) == "refs/remotes/upstream/next"


@pytest.fixture
def tool(repo):
    repo.commit({"README.md": "Hi"})
    repo.git("remote", "add", "origin", "https://github.com/Acme/tool.git")
    return repo


def test_the_owners_ban_outlives_the_caches_and_binds_its_other_repositories(github, tool):
    github.add("acme/other", {"README.md": "Hi"})
    shared = github.add("acme/.github", {"CONTRIBUTING.md": BAN})
    assert places(tool) == []
    policy("acme/other")
    shutil.rmtree(cache_folder())
    assert places(tool) == ["OWNER/.github/CONTRIBUTING.md:1"]

    github.script(r"acme/\.github", 403)
    assert policy("acme/other")[0].stance == "banned"
    shared.files["CONTRIBUTING.md"] = "Be kind."
    policy("acme/other")
    assert places(tool) == []


def test_a_guide_of_its_own_frees_a_repository_only_on_the_default_branch(github, tool):
    github.add("acme/tool", {"README.md": "Hi"})
    github.add("acme/.github", {"CONTRIBUTING.md": BAN})
    policy("acme/tool")
    tool.write({"CONTRIBUTING.md": "Be kind."})
    assert not folder_rules(tool).policy.allowed
    tool.commit()
    assert folder_rules(tool).policy.allowed


def test_a_fork_is_bound_by_its_parent(github, tool):
    github.add("acme/tool", {"README.md": "Hi"}, parent={"full_name": "first/tool"})
    github.add("first/tool", {"CONTRIBUTING.md": BAN})
    assert policy("acme/tool")[0].evidence[0].path == "first/tool/CONTRIBUTING.md"
    assert places(tool) == ["first/tool/CONTRIBUTING.md:1"]


def test_a_database_of_the_first_format_learns_to_remember(github, tool):
    database_path().parent.mkdir()
    with closing(sqlite3.connect(database_path())) as database:
        database.executescript((Path(__file__).parents[1] / "governor/format-1.sql").read_text())
    github.add("acme/tool", {"README.md": "Hi"})
    github.add("acme/.github", {"AI_POLICY.md": BAN})
    policy("acme/tool")
    assert not folder_rules(tool).policy.allowed


def test_a_damaged_database_could_hold_a_ban(tool):
    database_path().parent.mkdir()
    database_path().write_text("not a database" * 100)
    assert folder_rules(tool).policy.stance == "unclear"
