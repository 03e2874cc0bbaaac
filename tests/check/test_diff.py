"""The diff reader, against git itself."""

import subprocess
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.check.diff import parse_diff
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from outrider.engine.check.series import squash
from outrider.errors import InputError
from outrider.workflows.check import check
from tests.check.twins import PAIRS
from tests.repositories import Repository

DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n"
LINES = st.lists(
    st.sampled_from(["a", "b", "c", "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ x", "é\f\u2028"]), max_size=25
)
TEXTS = LINES.map(lambda lines: "".join(f"{line}\n" for line in lines))


def output(repo, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=repo).decode()


def changes(file):
    return [line.sign + line.text for line in file.lines if line.sign != " "]


@settings(max_examples=20)
@given(versions=st.lists(TEXTS, min_size=2, max_size=4, unique=True), context=st.integers(0, 3))
def test_a_series_of_patches_rebuilds_the_last_version(tmp_path_factory, versions, context):
    repo = Repository(tmp_path_factory.mktemp("series"))
    base, *_ = [repo.commit({"f.txt": text}) for text in versions]
    [file] = squash(parse_diff(output(repo, "format-patch", "--stdout", f"-U{context}", base)).files)
    assert file.apply_to(versions[0]) == versions[-1]


@pytest.mark.parametrize(
    "options",
    [[], ["--binary"], ["--no-prefix"], ["--color"], ["--stat", "-p", "--color"], ["-D"]],
)
def test_every_kind_of_change(repo, options):
    moved = "".join(f"line {number}\n" for number in range(20))
    odd = ['sp ace b/"q".py', "ünï/日本.py", "tab\there.py"]
    repo.commit(
        {
            "old näme.txt": moved,
            "run.sh": "x\n",
            "logo.png": b"\0\1",
            "gone": "x\n",
            "dos": "a\r\nb",
            **dict.fromkeys(odd, "a\n"),
        }
    )
    (repo.path / "run.sh").chmod(0o755)
    repo.commit(
        {
            "old näme.txt": None,
            "new name.txt": moved,
            "logo.png": b"\0\2",
            "gone": None,
            "empty": "",
            "dos": "a\r\nc",
            **dict.fromkeys(odd, "b\n"),
        }
    )
    files = {file.path: file for file in parse_diff(output(repo, "diff", *options, "HEAD^")).files}
    assert set(files) == {"new name.txt", "run.sh", "logo.png", "gone", "empty", "dos", *odd}
    assert files["new name.txt"].old_path == "old näme.txt"
    assert files["logo.png"].is_binary and files["gone"].is_deleted and files["empty"].is_new
    assert changes(files["dos"]) == ["-b", "+c"]
    assert all(changes(files[path]) == ["-a", "+b"] for path in odd)


def test_format_patch_gives_its_messages_and_forgets_what_a_later_commit_mends(repo):
    base = repo.commit({"a.js": "run();\n"})
    subject = "Räume auf, with a subject so long that the mail header has to be folded over two lines"
    repo.commit({"a.js": "debugger;\nrun();\n", "x.bak": "x\n"}, f"{subject}\n\n- one\n+ two")
    repo.commit({"a.js": "run(1);\n", "x.bak": None}, "Second")
    text = output(repo, "format-patch", "--stdout", base)
    assert parse_diff(text).messages == [f"{subject}\n\n- one\n+ two", "Second"]
    assert check(diff_text=text).patch_findings == ()
    assert parse_diff(output(repo, "show")).messages == ["Second"]
    with pytest.raises(InputError, match="in which order"):
        parse_diff(output(repo, "log", "-p"))


@pytest.mark.parametrize(
    "text",
    [
        DIFF.replace("\n", "\r\n"),
        "\ufeff" + DIFF,
        DIFF.rstrip(),
        DIFF.replace(".py", ".py  "),
        f"Hello\n\n{DIFF}--  \n\n",
    ],
)
def test_the_way_a_diff_was_saved_does_not_matter(text):
    assert parse_diff(text) == parse_diff(DIFF)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "holds no unified diff"),
        ("just words\n", "holds no unified diff"),
        (DIFF + "+debugger\n", "line 7: this line belongs to no hunk"),
        (DIFF + " context\n+debugger\n", "line 8: this line belongs to no hunk"),
        (DIFF.removesuffix("+three\n"), "line 3: the hunk does not have the lines"),
        (DIFF.replace("-1,2", "-x"), "header is malformed"),
        ("diff --git a/a b/a\nindex 1..2 100644\n", "cut short"),
        ("diff --git a/a b/a\nnew file mode 100644\nindex 0000000..1234567\n", "cut short"),
        ("--- a/a\n+++ b/a\n", "cut short"),
        ("diff --cc a.py\n", "combined diff"),
    ],
)
def test_a_malformed_diff_is_an_error(text, problem):
    with pytest.raises(InputError, match=problem):
        parse_diff(text)


@settings(max_examples=200)
@given(st.data())
def test_no_edit_to_a_diff_crashes_the_rules(data):
    lines = data.draw(st.sampled_from(PAIRS[::12])).diff("bad").split("\n")
    for _ in range(3):
        row = data.draw(st.integers(0, len(lines) - 1))
        cut = data.draw(st.integers(1, 30))
        lines[row] = lines[row][:cut] + data.draw(st.text("\"'`/*#{}()\\\0 \t:", max_size=4))
    with suppress(InputError):
        files = map(PatchFile, parse_diff("\n".join(lines)).files)
        assert all(finding.line >= 1 for finding in find_faults(Patch(list(files))))


SVN_DIFF = """\
Index: run.sh
===================================================================
--- run.sh\t(revision 3)
+++ run.sh\t(working copy)

Property changes on: run.sh
___________________________________________________________________
Added: svn:executable
## -0,0 +1 ##
+*
\\ No newline at end of property
Index: logo.png
===================================================================
Cannot display: file marked as a binary type.
svn:mime-type = application/octet-stream
Index: new.js
===================================================================
--- new.js\t(nonexistent)
+++ new.js\t(working copy)
@@ -0,0 +1 @@
+debugger;

Property changes on: new.js
___________________________________________________________________
Deleted: svn:eol-style
## -1 +0,0 ##
-native
"""


def test_subversion_properties_are_no_changed_lines():
    script, logo, new = parse_diff(SVN_DIFF).files
    assert (script.path, script.lines, logo.is_binary) == ("run.sh", [], True)
    assert (new.is_new, changes(new)) == (True, ["+debugger;"])


def test_blank_context_that_was_trimmed_from_the_end_is_restored_and_reported():
    whole = "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n-one\n+two\n \n \n"
    trimmed = parse_diff(whole.rstrip())
    assert trimmed.files == parse_diff(whole).files
    assert "2 lines short" in trimmed.omitted["a.py"]
    with pytest.raises(InputError, match="does not have the lines"):
        parse_diff("--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n one\n")


def test_the_lines_that_diff_D_leaves_out_are_taken_from_the_repository(repo):
    repo.commit({"tests/test_a.py": "def test_a():\n    assert run() == 1\n"})
    repo.write({"tests/test_a.py": None})
    text = output(repo, "diff", "-D")
    assert [finding.code for finding in check(repo, diff_text=text).patch_findings] == ["deleted_test"]
    assert "without its lines" in check(diff_text=text).skipped[0].reason
