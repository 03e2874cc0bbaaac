"""Progress where standard error is no terminal."""

import time

from outrider.report.progress import progress_bar


def test_quick_work_prints_nothing(capsys):
    with progress_bar(quiet_seconds=3600) as progress:
        progress("Setting up", 0, None)
    assert capsys.readouterr().err == ""


def test_each_slow_step_is_named_once(capsys):
    printed = ""
    with progress_bar(quiet_seconds=0.001) as progress:
        for step in (("Setting \x1bup", 0, None), ("Reading logs", 2, 1000)):
            progress(*step)
            lines = printed.count("\n")
            while printed.count("\n") == lines:
                time.sleep(0.005)
                printed += capsys.readouterr().err
    first, second = (printed + capsys.readouterr().err).splitlines()
    assert first.startswith("Setting ") and "\x1b" not in first
    assert second == "Reading logs: 2 of 1,000..."
