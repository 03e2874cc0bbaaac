from outrider.engine.edits import REGULAR, FileContent
from outrider.sources.git import Git
from outrider.workflows.work.commits import create_branch

EDITS = {"new": FileContent(REGULAR, b"new\n")}


def test_a_branch_gets_a_free_name_and_is_made_once(repo):
    base = repo.commit({"old": "old\n"})
    repo.git("branch", "outrider/1")
    repo.git("branch", "outrider/1-2/try")
    assert [create_branch(Git(repo), base, EDITS, "Add", "1") for _ in range(2)] == ["outrider/1-3"] * 2


def test_a_message_is_not_marked_with_the_users_encoding(repo):
    base = repo.commit({"old": "old\n"})
    repo.git("config", "i18n.commitEncoding", "latin1")
    branch = create_branch(Git(repo), base, EDITS, "Add a café", "1")
    assert repo.git("log", "-1", "--encoding=UTF-8", "--format=%s", branch) == "Add a café"
