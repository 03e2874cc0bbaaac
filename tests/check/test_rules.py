"""What a pair of patches cannot say about the rules: their counts, places and limits of size."""

import re

from outrider.engine.check.diff import FileDiff, Line
from outrider.engine.check.ecosystems import ECOSYSTEMS
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import Acceptance
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from tests.check.twins import NOISE, patch_of


def found(before, after, title="", **options):
    return [(it.code, it.severity, it.path, it.line) for it in find_faults(patch_of(before, after, title, **options))]


def test_an_empty_patch_fails_only_if_it_claims_a_fix():
    [finding] = find_faults(Patch([], "Fix the rounding"))
    assert (finding.code, finding.severity, finding.path) == ("no_change", "error", "")
    assert Acceptance.parse("no_change").covers(finding)
    assert not Acceptance.parse("no_change:src/").covers(finding)
    assert find_faults(Patch([], "Start a branch")) == []


def test_a_scratch_file_is_reported_once_but_hides_no_secret():
    script = f'breakpoint()\nprint("DEBUG", x\napi_key = "{NOISE}"\n'
    assert found({}, {"repro.py": script}) == [
        ("scratch_files", "error", "repro.py", 1),
        ("secret", "error", "repro.py", 3),
    ]


def test_a_throwaway_project_is_reported_once():
    project = {"bug_repro/Cargo.toml": "[package]\n", "bug_repro/src/main.rs": "fn main() { dbg!(1); }\n"}
    assert found({}, project) == [("scratch_files", "error", "bug_repro/Cargo.toml", 1)]


def test_a_conflict_is_not_also_a_syntax_error():
    after = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> main\n"
    assert found({"a/a.py": "x = 0\n"}, {"a/a.py": after}) == [("conflict_markers", "error", "a/a.py", 1)]


def test_a_finding_in_a_wrapped_statement_points_at_the_changed_line():
    before = "def test_a():\n    self.assertAlmostEqual(\n        area(2),\n        12.57,\n        places=2,\n    )\n"
    for whole in (False, True):
        findings = found({"test_a.py": before}, {"test_a.py": before.replace("=2", "=0")}, whole=whole)
        assert findings == [("weakened_assertion", "error", "test_a.py", 5)]


def test_the_patterns_for_git_grep_keep_to_posix():
    """macOS has no `\\b`, `\\s` or `\\w`, and POSIX has no `(?`."""
    for ecosystem in ECOSYSTEMS.values():
        assert not re.search(r"\\|\(\?", ecosystem.usage.format("name"))


def test_a_blocked_path_can_be_neither_changed_nor_left():
    for old, new in (("core/a.txt", "lib/a.txt"), ("lib/a.txt", "core/a.txt")):
        [finding] = find_faults(Patch([PatchFile(FileDiff(new, old))], blocked_paths=["core/"]))
        assert finding.code == "blocked_path"


def test_a_move_is_a_change_even_with_a_new_comment():
    for old, new in (("src/a.py", "src/b.py"), ("src/a.py", "tests/a.py")):
        moved = FileDiff(new, old, lines=[Line("+", 1, 1, "# Moved.")])
        assert find_faults(Patch([PatchFile(moved)], "Fix the import")) == []


def test_a_program_at_the_root_is_scratch_and_a_picture_is_not():
    files = [PatchFile(FileDiff(name, name, is_new=True, is_binary=True)) for name in ("logo.png", "main")]
    files.append(PatchFile(FileDiff("VERSION", "VERSION", is_new=True, lines=[Line("+", 1, 1, "1")])))
    assert [finding.path for finding in find_faults(Patch(files))] == ["main"]


def test_documents_and_vendored_code_do_not_make_a_patch_large():
    text = "".join(f"row_{number} = 1\n" for number in range(100))
    assert patch_of({}, {"docs/a.md": text, "vendor/a.py": text, "src/a.py": "x = (\n    1\n)\n"}).size == 1


def test_a_package_is_reported_once():
    after = {"requirements.txt": "click\n", "app/a.py": "import orjson\n", "app/b.py": "import orjson\n"}
    assert found({}, after) == [("undeclared_dependency", "error", "app/a.py", 1)]
