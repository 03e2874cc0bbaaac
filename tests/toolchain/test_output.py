import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.toolchain.output import count_results, headline, verdict


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("output", "counts", "said"),
    [
        ("=== 1 failed, 12 passed in 0.31s ===", (12, 1), "failed"),
        ("\x1b[32m=== 12 passed, 1 xfailed in 0.31s ===\x1b[0m", (12, 0), "ok"),
        ("Ran 4 tests in 0.1s\n\nFAILED (failures=1, errors=2)", (4, 3), "failed"),
        ("Ran 4 tests in 0.1s\n\nOK (skipped=1, expected failures=1)", (3, 0), "ok"),
        ("Ran 0 tests in 0.0s\n\nNO TESTS RAN", (0, 0), "unknown"),
        ("  7 passing (9ms)\n  2 failing", (7, 2), "failed"),
        ("# pass 3\n# fail 0", (3, 0), "ok"),
        ("ℹ pass 3\nℹ fail 1", (3, 1), "failed"),
        (" 3 pass\n 0 fail\nRan 3 tests across 1 file.", (3, 0), "ok"),
        ("ok  \ta\t0.1s\nFAIL\tb\t0.2s", (1, 1), "failed"),
        ("test result: ok. 5 passed; 0 failed;\n   Doc-tests a\ntest result: ok. 2 passed; 0 failed;", (5, 0), "ok"),
        ("3 examples, 0 failures", (3, 0), "ok"),
        ("[ERROR] Tests run: 6, Failures: 2, Errors: 0", (6, 2), "failed"),
        ("Using version 1.2 passed by the caller", (None, 0), "unknown"),
    ],
)
def test_counts_and_verdict_agree(output, counts, said, newline):
    output = output.replace("\n", newline)
    assert count_results(output) == counts
    assert verdict(output) == said


def test_the_headline_is_the_cause_and_not_the_last_line():
    assert headline("collecting\nE   KeyError: 'rate'\n1 error in 0.1s\n") == "KeyError: 'rate'"
    assert headline("npm error code E404\nnpm error 404 Not Found\nnpm error See the log") == "npm error 404 Not Found"
    assert headline("first\nlast\n") == "last"
    assert headline("") == "no output"


@given(st.lists(st.sampled_from(["9", "99999999999", " passed", " fail", "FAIL\t", "\n", "Ran ", "E   ", "x" * 700])))
def test_a_counted_failure_is_a_failed_verdict(parts):
    output = "".join(parts)
    assert len(headline(output)) <= 200
    assert not count_results(output).failed or verdict(output) == "failed"
