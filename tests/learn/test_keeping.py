"""Instruction files: what they already say, and adding rules to them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.learn.instructions import Instructions, MarkedRule, with_rules
from outrider.engine.times import require_time
from outrider.errors import InputError
from outrider.sources.trees import MAX_DOCUMENT_BYTES
from tests.learn.logs import Claude

RULE = MarkedRule("lint", "E501", "Keep lines short.", require_time("2026-03-05"))


def repairs(*days):
    return [Claude(f"day{day}", day=day).repair() for day in days]


def test_what_the_instructions_say_is_left_out_unless_it_keeps_happening(learned, repo):
    repo.commit({"CLAUDE.md": "# Style\nWrap errors for `wrapcheck`.\n"}, date="2026-03-05T00:00:00Z")
    quiet = learned(*repairs(1, 2, 6), repo=repo)
    assert (quiet.findings, quiet.already_said[0].signature) == ((), "wrapcheck")
    (finding,) = learned(*repairs(7), repo=repo).findings
    assert (finding.instruction.path, finding.instruction.line, finding.is_new_rule) == ("CLAUDE.md", 2, False)


def test_another_agents_instructions_say_nothing_to_this_one(learned, repo):
    repo.write({".github/copilot-instructions.md": "Mind wrapcheck."})
    assert len(learned(*repairs(1, 2), repo=repo).findings) == 1


def test_a_correction_that_is_written_down_is_left_out(learned, repo):
    repo.write({"AGENTS.md": "- We install with pnpm, never npm.\n"})
    assert learned(*(Claude(name).say("use pnpm, not npm") for name in "ab"), repo=repo).findings == ()


def no_python(session):
    return session.run("python a.py", "bash: python: command not found", 127).run("python3 a.py")


def say(text):
    return lambda session: session.say(text)


@pytest.mark.parametrize(
    ("act", "instructions", "is_said"),
    [
        (say("use pnpm, not npm"), "Use npm, not pnpm.", False),
        (say("never mock the database"), "- Tests run against real services. Do not\n  mock the database.", True),
        (say("never mock the database"), "## Never\n- Mock the database", True),
        (say("never mock the database"), "Mock the database in unit tests.", False),
        (say("never delete old tests"), "Never delete old migrations.", False),
        (say("don't edit generated files"), "Generated files must not be modified; never edit generated files.", True),
        (no_python, "There is no `python` here, only `python3`.", True),
        (no_python, "```sh\npython3 scripts/seed.py\n```", False),
        (lambda it: it.call("Skill", {"skill": "commit"}, "Unknown skill: commit", True), "Then `git commit`.", False),
        (lambda it: it.repair("a.go:1:2: func a is unused (unused)"), "The `old` folder is unused.", False),
        (lambda it: it.repair("a.py:1:2: B904 raise", "ruff check"), "Inside `except` blocks, raise `from`.", True),
    ],
)
def test_already_said_goes_by_meaning(learned, tmp_path, act, instructions, is_said):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/AGENTS.md").write_text(instructions)
    result = learned(act(Claude("a")), act(Claude("b", day=2)))
    assert (len(result.already_said), len(result.findings)) == ((1, 0) if is_said else (0, 1))


@pytest.mark.parametrize("in_git", [True, False])
def test_nested_and_imported_files_are_read_but_not_a_dependencys(learned, repo, tmp_path, in_git):
    root = repo.path if in_git else tmp_path / "plain"
    files = {"CLAUDE.md": "See @docs/style.md", "docs/style.md": "x", "api/AGENTS.md": "x", "vendor/a/AGENTS.md": "x"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    assert sorted(learned(*repairs(1), repo=root).instruction_files) == ["CLAUDE.md", "api/AGENTS.md", "docs/style.md"]


def test_a_huge_or_missing_import_does_not_stop_the_run(learned, repo):
    repo.write({"CLAUDE.md": "See @big.md, @gone.md and @../outside.md", "big.md": "x" * (MAX_DOCUMENT_BYTES + 1)})
    result = learned(*repairs(1, 2), repo=repo)
    assert (result.instruction_files, len(result.findings)) == (("CLAUDE.md",), 1)


def test_points_at_the_line_that_names_the_wrong_path(learned, repo):
    repo.write({"AGENTS.md": "# Lint\nSee xci.yml and ci.yml.bak.\nThe settings are in `ci.yml`.\n"})
    sessions = (Claude(name).read("ci.yml", "File does not exist.").read("ci.yaml") for name in "ab")
    assert [finding.belongs_in for finding in learned(*sessions, repo=repo).findings] == ["AGENTS.md:3"]


def test_only_write_touches_the_file_and_a_second_write_changes_nothing(learned, repo):
    repo.write({"AGENTS.md": "# Shop"})
    file = repo.path / "AGENTS.md"
    learned(*repairs(1, 2), repo=repo)
    assert file.read_text() == "# Shop"
    assert "+- Wrap every error" in learned(repo=repo, write=file).written.diff
    text = file.read_text()
    assert text.startswith("# Shop\n\n## Lessons from earlier sessions\n\n- Wrap every error")
    assert learned(repo=repo, write=file).written.diff == "" and file.read_text() == text


def test_earlier_rules_stay_even_when_reworded_or_no_longer_seen(learned, tmp_path):
    file = tmp_path / "project" / "RULES.md"
    learned(*repairs(1, 2), write=file)
    before = file.read_text().replace("Wrap every", "Always wrap each") + RULE.line + "\n"
    file.write_text(before + "\n## Other\n")
    learned(*(Claude(name).say("never use tabs") for name in "ab"), write=file, now="2026-04-01")
    added = "- Never use tabs. <!-- outrider 2026-04-01T00:00:00.000Z correction: never use tabs -->\n"
    assert file.read_text() == before + added + "\n## Other\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_files_encoding_and_line_endings_stay(learned, tmp_path, encoding):
    (file := tmp_path / "AGENTS.md").write_bytes(before := "# Größe\r\n".encode(encoding))
    learned(*repairs(1, 2), write=file)
    text = file.read_bytes().decode(encoding)
    assert file.read_bytes().startswith(before) and text.count("\n") == text.count("\r\n") == 5


def test_only_keeps_the_chosen_findings_and_an_unknown_id_changes_nothing(learned, tmp_path):
    file = tmp_path / "AGENTS.md"
    findings = learned(*(session.say("never use tabs") for session in repairs(1, 2))).findings
    with pytest.raises(InputError, match="no finding has the id 'nope'"):
        learned(write=file, only=[findings[1].id, "nope"])
    assert not file.exists()
    learned(write=file, only=[findings[1].id])
    assert [finding.rule in file.read_text() for finding in findings] == [False, True]


def test_later_runs_count_the_mistake_before_and_since(learned, tmp_path):
    learned(*repairs(1, 2), Claude("fine").say("hi"), write=tmp_path / "project" / "RULES.md", now="2026-03-05")
    result = learned(*repairs(6), *(Claude(f"clean{day}", day=day).say("hi") for day in (7, 8, 9)))
    (kept,) = result.kept
    assert (kept.before, kept.sessions_before, kept.since, kept.sessions_since, result.findings) == (2, 3, 1, 4, ())
    assert learned(*repairs(10)).findings[0].instruction.path == "RULES.md"


@given(
    st.lists(st.sampled_from(["\n", "\r\n", "text", RULE._replace(signature="x", rule="y").line]) | st.text()).map(
        "".join
    )
)
def test_adding_a_rule_keeps_all_other_text_and_is_idempotent(text):
    once = with_rules(text, [RULE])
    rest = iter(once)
    assert all(character in rest for character in text)
    assert with_rules(once, [RULE]) == once
    assert RULE in [rule for rule, _ in Instructions({"a": once}).kept]
