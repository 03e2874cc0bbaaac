"""A push sends every commit and every message, so a credential in any of them fails the check."""

import string
import zlib

import pytest

import outrider
from outrider.report.check import describe_check
from outrider.workflows.check import check

BASE_62 = string.digits + string.ascii_uppercase + string.ascii_lowercase


def github_token(body="Qm7Lx2Vt9Rk4Zp8Wn3Hc6Jd5Bf1Ys0"):
    """Return a token that has GitHub's shape and checksum, and opens nothing."""
    checksum = zlib.crc32(body.encode())
    return "ghp" + "_" + body + "".join(BASE_62[checksum // 62**place % 62] for place in reversed(range(6)))


TOKEN = github_token()
SAMPLE = TOKEN[:-1] + ("a" if TOKEN[-1] != "a" else "b")


@pytest.fixture
def branch(repo):
    repo.commit({"app.py": "KEY = None\n", "README.md": "# app\n"})
    repo.git("switch", "--quiet", "--create", "work")
    return repo


def leaks(result):
    assert TOKEN[4:20] not in outrider.to_json(result) + describe_check(result)
    return [(found.severity, found.path, found.line) for found in result.patch_findings if found.code == "secret"]


def test_a_token_that_a_later_commit_removes_is_still_sent(branch):
    leaking = branch.commit({"app.py": f"import os\nKEY = '{TOKEN}'\n"})
    assert leaks(check(branch)) == [("error", "app.py", 2)]
    branch.write({"app.py": "import os\nKEY = os.environ['KEY']\n"})
    assert leaks(check(branch)) == [("error", "app.py", 2)]
    branch.commit()
    series = branch.git("format-patch", "--stdout", "main") + "\n"
    for result in (check(branch), check(branch, head="work"), check(diff_text=series)):
        assert leaks(result) == [("error", "app.py", 2)]
        assert leaking[:10] in result.patch_findings[0].detail


def test_a_token_that_was_amended_away_is_not(branch):
    branch.commit({"app.py": f"KEY = '{TOKEN}'\n"})
    branch.write({"app.py": "KEY = 1\n"})
    branch.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert leaks(check(branch)) == []


def test_a_token_that_the_base_holds_is_not_blamed_on_commits_that_move_it(branch):
    branch.git("switch", "--quiet", "main")
    branch.commit({"app.py": f"KEY = '{TOKEN}'\n"})
    branch.git("switch", "--quiet", "--force-create", "work")
    branch.commit({"app.py": "KEY = None\n"})
    branch.commit({"app.py": f"KEY = '{TOKEN}'\n"})
    assert leaks(check(branch)) == []


def test_a_token_added_while_resolving_a_merge(branch):
    branch.commit({"a.txt": "a\n"})
    branch.git("switch", "--quiet", "main")
    branch.commit({"b.txt": "b\n"})
    branch.git("switch", "--quiet", "work")
    branch.git("merge", "--no-commit", "main")
    branch.commit({"c.txt": f"{TOKEN}\n"}, "Merge main")
    branch.commit({"c.txt": None})
    assert leaks(check(branch)) == [("error", "c.txt", 1)]


@pytest.mark.parametrize("where", ["commit", "title", "description", "commit_messages"])
def test_a_token_in_the_words_of_a_patch(branch, where):
    words = f"Call the API with {TOKEN}"
    branch.commit({"README.md": "More\n"}, words if where == "commit" else "Say more")
    result = check(branch, **({} if where == "commit" else {where: words}))
    assert leaks(result) == [("error", "", 0)]
    assert not result.passed


@pytest.mark.parametrize(
    ("value", "severity"),
    [(TOKEN, "error"), (SAMPLE, "warning"), ("xoxb" + "-2913847561-Qm7Lx2Vt9Rk4Zp8Wn3Hc6Jd5", "error")],
    ids=["checksum holds", "checksum fails", "no checksum"],
)
def test_a_token_in_a_cassette_fails_unless_it_is_provably_a_sample(branch, value, severity):
    branch.write({"tests/cassettes/user.yaml": f"Authorization: {value}\n"})
    assert leaks(check(branch)) == [(severity, "tests/cassettes/user.yaml", 1)]


def test_a_checksum_outweighs_letters_that_happen_to_spell_a_placeholder(branch):
    branch.write({"app.py": f"KEY = '{github_token('Qm7Lx2fake9Rk4Zp812345Jd5Bf1Ys')}'\n"})
    assert leaks(check(branch)) == [("error", "app.py", 1)]


def test_a_token_is_found_behind_an_escape(branch):
    branch.write({"tests/cassettes/a.json": f'{{"body": "ok\\n{TOKEN}"}}\n'})
    assert leaks(check(branch)) == [("error", "tests/cassettes/a.json", 1)]


def test_a_token_in_the_name_of_a_file(branch):
    branch.write({f"notes/{TOKEN}.txt": "ok\n"})
    assert [(found.code, found.path) for found in check(branch).problems] == [("secret", "notes/[redacted].txt")]


def test_a_token_in_a_name_is_shown_nowhere(branch, outrider):
    files = {f"src/{TOKEN}.py": "def pay():\n    breakpoint()\n", f"vendor/{TOKEN}.js": "a\n", f"{TOKEN}.bin": b"\0"}
    branch.commit(files | {"src/plain.py": "def pay():\n    return 1\n"})
    for command in (["check"], ["map"], ["map", "--task", "pay"], ["governor", "ask", "open_pr", "--title", "Pay"]):
        for form in ([], ["--json"]):
            done = outrider(*command, *form, cwd=branch)
            assert done.returncode != 2
            assert TOKEN not in done.stdout + done.stderr
    paths = {file.path for file in check(branch).changed_files}
    assert paths == {"src/[redacted].py", "vendor/[redacted].js", "[redacted].bin", "src/plain.py"}


NOISE = bytes(number * number % 251 for number in range(5000))


@pytest.mark.parametrize("old", [None, NOISE], ids=["literal", "delta"])
@pytest.mark.parametrize(("added", "found"), [(TOKEN, [("error", "state.bin")]), ("nothing secret", [])])
def test_a_binary_hunk_is_searched(branch, old, added, found):
    branch.commit({"state.bin": old} if old else {"other.txt": "\n"})
    # A delta inserts 127 bytes at a time, so this token lies across two of its steps.
    branch.commit({"state.bin": NOISE + bytes(range(128, 238)) + added.encode() + b"\0"})
    diff = branch.git("diff", "--binary", "HEAD^", "HEAD")
    assert ("\ndelta " in diff) == bool(old)
    branch.commit({"state.bin": None})
    for text in (diff, diff.replace("\n", "\r\n"), branch.git("format-patch", "--stdout", "-2")):
        assert [leak[:2] for leak in leaks(check(diff_text=text))] == found


def test_a_token_that_a_delta_copies_in_part_is_found_with_the_repository(repo):
    repo.commit({"state.bin": NOISE + b" " + TOKEN[:20].encode() + b" "})
    repo.write({"state.bin": NOISE + b" " + TOKEN.encode() + b" "})
    assert [leak[:2] for leak in leaks(check(repo, diff_text=repo.git("diff", "--binary") + "\n"))] == [
        ("error", "state.bin")
    ]


def test_a_binary_file_that_cannot_be_searched_is_not_passed_over(branch):
    branch.commit({"state.bin": NOISE})
    [unread] = check(diff_text=branch.git("diff", "main")).skipped
    assert "not searched for tokens" in unread.reason
    diff = branch.git("diff", "--binary", "main")
    with pytest.raises(outrider.InputError, match="line 5: this binary hunk is damaged"):
        check(diff_text="\n".join(diff.split("\n")[:6]))
    with pytest.raises(outrider.InputError, match="unpack to over"):
        check(diff_text=diff.replace("literal 5000", "literal 5000000000"))


def test_a_large_untracked_file_is_searched(branch):
    branch.write({"dump.csv": "1,2,3,4\n" * 1_200_000 + f"{TOKEN}\n"})
    assert leaks(check(branch)) == [("error", "dump.csv", 1_200_001)]


@pytest.mark.parametrize("data", [b"\0\1\2 " + TOKEN.encode() + b"\0", TOKEN.encode("utf-16")], ids=["bytes", "UTF-16"])
def test_a_binary_file_is_searched_wherever_it_is(branch, data):
    branch.write({"state.bin": data})
    assert leaks(check(branch)) == [("error", "state.bin", 1)]
    branch.git("add", "state.bin")
    assert leaks(check(branch, staged=True)) == [("error", "state.bin", 1)]
    branch.commit()
    branch.commit({"state.bin": None})
    assert leaks(check(branch)) == [("error", "state.bin", 1)]


def test_a_diff_saved_with_carriage_returns_alone_is_the_same_diff(branch):
    branch.write({"app.py": f"KEY = '{TOKEN}'\n"})
    diff = branch.git("diff") + "\n"
    assert check(branch, diff_text=diff.replace("\n", "\r")) == check(branch, diff_text=diff)
    branch.write({"app.py": "KEY = None\rOTHER = None\n"})
    assert check(diff_text=branch.git("diff")).changed_files[0].additions == 1


def test_a_file_cannot_pass_for_the_start_of_a_commit(branch):
    branch.commit({".gitattributes": "*.txt diff\n", "a.txt": f"x\n\0abc\0\1\0\n{TOKEN}\n"})
    branch.commit({"a.txt": None})
    assert leaks(check(branch)) == [("error", "a.txt", 3)]
