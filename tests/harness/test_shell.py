import os
import signal
import sys

import pytest

from outrider.errors import SourceError
from outrider.harness.confinement import confine_tests
from outrider.harness.shell import CommandCancelledError, Shell
from tests.replay.projects import is_running


def test_streams_can_be_kept_apart_and_are_capped(tmp_path):
    with Shell() as shell:
        line = "echo out; echo err >&2; exit 4"
        together = shell.run(line, tmp_path, timeout=60, confinement=None)
        apart = shell.run(line, tmp_path, timeout=60, confinement=None, separate_errors=True)
        capped = shell.run("seq 100000", tmp_path, timeout=60, confinement=None, max_output=7)
    assert (together.exit_code, together.output, together.truncated) == (4, "out\nerr\n", False)
    assert (apart.output, apart.errors) == ("out\n", "err\n")
    assert (capped.output, capped.truncated) == ("100000\n", True)


@pytest.mark.parametrize("ending", [CommandCancelledError, KeyboardInterrupt])
def test_an_interrupted_command_has_ended_and_the_shell_goes_on(tmp_path, ending):
    pid = tmp_path / "pid"

    def is_cancelled():
        has_started = pid.exists() and bool(pid.read_text())
        if has_started and ending is KeyboardInterrupt:
            raise KeyboardInterrupt
        return has_started

    with Shell(is_cancelled) as shell:
        with pytest.raises(ending):
            shell.run("sleep 600 & echo $! > pid; wait", tmp_path, timeout=600, confinement=None)
        assert not is_running(pid.read_text())
        pid.unlink()
        assert shell.run("echo again", tmp_path, timeout=60, confinement=None).output == "again\n"
        temp = shell.temp
    assert not temp.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs setsid")
def test_a_confined_daemon_does_not_outlive_its_command(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    line = "setsid sh -c 'echo up; touch started; sleep 600' > pipe & until [ -e started ]; do sleep 0.01; done"
    with Shell() as shell:
        assert shell.run(line, tmp_path, timeout=600, confinement=confine_tests(tmp_path)).exit_code == 0
        # With a writer left, the second read would raise instead of finding the end.
        assert (os.read(reader, 9), os.read(reader, 9)) == (b"up\n", b"")
    os.close(reader)


def test_a_command_does_not_inherit_an_ignored_interrupt(tmp_path):
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with Shell() as shell:
            result = shell.run("kill -INT $$; echo survived", tmp_path, timeout=60, confinement=None)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (result.exit_code, result.output) == (-signal.SIGINT, "")


def test_a_missing_folder_is_the_harnesss_failure(tmp_path):
    with Shell() as shell, pytest.raises(SourceError, match="could not be started"):
        shell.run("true", tmp_path / "missing", timeout=60, confinement=None)
