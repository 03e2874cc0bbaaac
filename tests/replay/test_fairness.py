"""A fair prompt gives the names and the wording that the tests need, and does not give the fix."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.edits import FileContent
from outrider.engine.replay.fairness import make_fair
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.records import ReplayTask
from outrider.workflows.replay import replay_keep, replay_mine, replay_run
from tests.replay.projects import QUICK_TESTS, SOLVER, add_command, fix_add, start

WIDTH = "def pad(text, width):\n    return text.ljust(width)\n"
OLD_TEST = "from pad import pad\n"


def judged(prompt, old, new, issue=None):
    base = {path: FileContent("100644", text.encode()) for path, text in old.items()}
    solution = {path: FileContent("100644", text.encode()) for path, text in new.items()}
    task = ReplayTask(id="1", commit="1", base="0", prompt=prompt, paths=sorted(new), test_files=[], issue=issue)
    return make_fair(task, TaskSnapshot(base, solution, ""))


def judged_in_python(prompt, source, test):
    old = {"pad.py": WIDTH, "tests/test_pad.py": OLD_TEST}
    return judged(prompt, old, {"pad.py": source, "tests/test_pad.py": OLD_TEST + test})


def codes(task):
    return [flag.code for flag in task.flags] + ["vague"] * task.vague


@pytest.mark.parametrize(
    ("path", "source", "test_path", "test", "expected"),
    [
        ("a.py", "def centre(text, fill=' '):\n    return helper(text)\n", "test_a.py", "centre('a')", "fill=' '"),
        ("a.js", "export function centre(text) { return helper(text) }", "a.test.js", "centre('a')", "centre(text)"),
        ("a.js", "const a = (options) => helper(options.centred)", "a.test.js", "a({centred: true})", "centred"),
        ("a.js", "exports.centre = (text) => { return helper(text) }", "a.test.js", "a.centre('a')", "centre = (text)"),
        ("a.go", "package a\nfunc Centre(s string) int { return helper(s) }", "a_test.go", 'Centre("")', "string) int"),
        ("a.go", "package a\ntype Pad struct {\n\tCentred bool\n}", "a_test.go", "p.Centred = true", "Centred"),
        ("src/lib.rs", "pub fn centre(s: &str) -> u8 { helper(s) }", "tests/a.rs", 'centre("");', "&str) -> u8"),
    ],
)
def test_the_prompt_gains_the_new_names_that_the_tests_use(path, source, test_path, test, expected):
    task = judged("Let text be aligned in the middle", {path: ""}, {path: source, test_path: test})
    assert expected in task.prompt and path in task.prompt and "helper" not in task.prompt
    assert codes(task) == []


def test_a_new_parameter_is_given_and_an_unchanged_signature_is_not():
    task = judged_in_python("Pad with any character", WIDTH.replace("width)", "width, fill)"), "pad('', 1, fill='.')")
    assert "def pad(text, width, fill)" in task.prompt
    task = judged_in_python("Pad on the left side", WIDTH.replace("ljust", "rjust"), "pad('', 1)")
    assert (task.prompt, codes(task)) == ("Pad on the left side", [])


def test_the_prompt_names_a_new_error_that_the_tests_catch():
    source = WIDTH.replace("    return", "    if width < 0:\n        raise LookupError(width)\n    return")
    assert "LookupError" in judged_in_python("Reject a negative width", source, "raises(LookupError)").prompt
    assert "LookupError" not in judged_in_python("Reject a negative width", source, "raises(Exception)").prompt


def test_a_librarys_name_is_no_interface_though_the_tests_use_it_too():
    source = 'package a\nimport (\n\t"math"\n)\nfunc Next(n uint64) bool { return n < math.MaxUint64 }'
    old = {"a.go": "package a\nfunc Next(n uint64) bool { return true }"}
    task = judged("The largest number has no successor", old, {"a.go": source, "a_test.go": "Next(math.MaxUint64)"})
    assert task.prompt == "The largest number has no successor"


@pytest.mark.parametrize(
    ("prompt", "test", "expected"),
    [
        ("Reject a negative width", "raises(ValueError, match='must be positive')", ["unstated_string"]),
        ("Reject a negative width", "assert 'positive' in str(error)", ["unstated_string"]),
        ("Reject a negative width: it must be positive", "raises(ValueError, match='must be positive')", []),
        ("A width Must Be Positive", "assert str(error) == '-1 must be positive'", ["unstated_string"]),
        ("Reject a negative width", "raises(ValueError)  # It must be positive.", []),
        ("Reject a negative width", 'def test_a():\n    """It must be positive."""\n', []),
    ],
)
def test_a_message_that_only_the_tests_know_is_flagged(prompt, test, expected):
    source = WIDTH.replace(
        "    return", "    if width < 0:\n        raise ValueError(f'{width} must be positive')\n    return"
    )
    assert codes(judged_in_python(prompt, source, test)) == expected


def test_a_new_phrase_of_old_words_is_flagged():
    old = {"pad.py": "# It could not be padded. Do not find fault.\n"}
    new = {"pad.py": "fail(f'pad could not find {name} here')", "tests/test_pad.py": "raises(match='could not find')"}
    assert codes(judged("Explain a missing name better", old, new)) == ["unstated_string"]


def test_a_subject_that_names_the_member_to_call_is_flagged():
    task = judged_in_python("Use text.rjust for numbers", WIDTH.replace("ljust", "rjust"), "pad('1', 2)")
    assert codes(task) == ["gives_fix_away"]


def test_an_imported_package_is_no_message():
    imports = 'package a\nimport (\n\t"encoding/json"\n)\n'
    task = judged("Let a version be saved", {"a.go": "package a"}, {"a.go": imports, "a_test.go": imports})
    assert codes(task) == []


def test_a_message_whose_punctuation_changes_is_flagged():
    def files(verb, expected):
        return {"a.go": f'package a\nvar e = "{verb} is too wide"', "a_test.go": f"want := `{expected} is too wide`"}

    assert codes(judged("Reword the width error", files("%s", "9"), files("%q", '"9"'))) == ["unstated_string"]


@pytest.mark.parametrize(
    ("prompt", "is_flagged"),
    [
        ("Wide letters are padded too much", False),
        ("Wide letters are padded too much\n\n`pad('世', 3)` returns two spaces instead of one.", False),
        ("Wide letters are padded too much\n\nAdd a regression test.", False),
        ("Pad wide letters\n\n* fix: pad wide letters less", False),
        ("Use display_width for padding", True),
        ("Pad wide letters\n\n    return text + ' ' * (width - display_width(text))", True),
        ("Pad wide letters\n\nThe fix is to count columns.", True),
        ("Pad wide letters\n\nThey take two columns. So just count them twice.", True),
        ("Pad wide letters\n\nCompare columns instead.", True),
        ("Pad wide letters\n\nAdd a call of display_width.", True),
        ("Pad wide letters\n\n`ljust` counts letters. Accept a letter as two columns.", True),
        ("Pad wide letters\n\n`ljust` counts letters. Add a test.", False),
    ],
)
def test_a_prompt_that_states_the_fix_is_flagged(prompt, is_flagged):
    source = "def pad(text, width):\n    return text + ' ' * (width - display_width(text))\n"
    assert codes(judged_in_python(prompt, source, "assert pad('世', 3) == '世 '")) == ["gives_fix_away"] * is_flagged


@pytest.mark.parametrize(
    ("prompt", "expected"), [("[bug] Reset last_width first", ["gives_fix_away"]), ("Pad anew each time", [])]
)
def test_a_subject_that_orders_a_change_to_a_variable_is_flagged(prompt, expected):
    source = WIDTH.replace("    return", "    last_width = 0\n    return")
    assert codes(judged_in_python(prompt, source, "pad('', 1)")) == expected


@pytest.mark.parametrize(
    "prompt",
    [
        "Fix edge cases",
        "Add more tests for padding",
        "Refactor the padding of cells",
        "Fix 83\n\nadd an example, minor edits and linting\n\nupdate .eslintrc.json",
        "`v5` Pre-Release",
    ],
)
def test_a_prompt_that_asks_for_no_behaviour_is_vague(prompt):
    assert codes(judged_in_python(prompt, WIDTH.replace("ljust", "rjust"), "pad('', 1)")) == ["vague"]


@pytest.mark.parametrize(
    ("body", "issue", "expected"),
    [
        ("pad() returned too little, because of the border. Pass one more.", None, ["gives_fix_away"]),
        ("pad() forgot the border. It is one wide, so pass one more.", None, ["gives_fix_away"]),
        ("pad() forgot the border. The result now includes it.", None, []),
        ("pad() forgets the border. Call it with an empty text to see that.", 5, []),
    ],
)
def test_a_commit_message_gives_its_remedy_after_the_fault(body, issue, expected):
    new = {"pad.py": WIDTH.replace("(width)", "(width + 1)"), "tests/test_pad.py": "pad('', 1)"}
    assert codes(judged(f"Leave room for the border\n\n{body}", {"pad.py": WIDTH}, new, issue)) == expected


def test_a_few_words_do_not_describe_a_large_change():
    source = WIDTH + "".join(f"    text = text.replace('{number}', '')\n" for number in range(30))
    assert codes(judged_in_python("Pad numbers properly", source, "pad('1', 1)")) == ["vague"]
    prompt = "Padding drops each number below 30 from the text, wherever it stands, and keeps all the rest"
    assert codes(judged_in_python(prompt, source, "pad('1', 1)")) == []


@pytest.mark.parametrize(("prompt", "expected"), [("Stress it", ["unstated_string"]), ("Stress it as **text**", [])])
def test_new_marks_around_a_value_must_be_stated(prompt, expected):
    source = WIDTH.replace("text.ljust", "f'**{text}**'.ljust")
    assert codes(judged_in_python(f"{prompt} when padding", source, "assert pad('a', 1) == '**a**'")) == expected


TEXTS = st.text("ab_ \n\t\"'`{}()%=:.#/*\\é", max_size=60)


@given(TEXTS, TEXTS, TEXTS, TEXTS, st.sampled_from(["py", "js", "go", "rs", "rb", "txt"]))
def test_any_change_is_judged_and_keeps_its_prompt(prompt, old, new, test, suffix):
    task = judged(prompt, {f"a.{suffix}": old}, {f"a.{suffix}": new, f"tests/a_test.{suffix}": test})
    assert task.prompt.startswith(prompt.strip())


def test_a_flagged_task_counts_in_no_rate_until_the_user_keeps_it(repo):
    start(repo)
    add_command(repo, "hello")
    fix_add(repo, "Make add return the sum\n\nThe fix is to turn the minus into a plus.")
    mined = replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    (left_out,) = mined.left_out
    run = replay_run(repo, agents=[SOLVER])
    assert (left_out.code, run.task_count, run.left_out, run.agents[0].solve_rate) == (
        "gives_fix_away",
        1,
        [left_out],
        0,
    )
    replay_keep(left_out.task, repo=repo)
    assert replay_run(repo, agents=[SOLVER]).agents[0].solve_rate == 0.5
