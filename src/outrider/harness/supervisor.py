"""A process that runs commands for outrider, and ends every process that they start.

It reads one JSON request a line, and answers with the command's process id and then a line of JSON. A blank line
stops the command in flight. When its input closes, as it does even when outrider is killed, it stops that command and
deletes its folder. It runs as a script, and imports nothing of outrider's.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

__all__ = ["PID_BYTES", "remove_folder", "signal_group"]

PID_BYTES = 4
_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2

_Requests = SimpleQueue[tuple[dict[str, Any], threading.Event] | None]


def remove_folder(folder: str) -> None:
    """Delete a folder, however deep it is and whatever modes a command left in it."""
    if os.path.islink(folder) or os.path.isfile(folder):
        os.unlink(folder)
    with suppress(OSError, RecursionError):
        os.chmod(folder, 0o700)
        shutil.rmtree(folder)
    if os.path.lexists(folder):
        script = 'chmod -R u+rwX "$0"; rm -rf "$0"'
        subprocess.run(["/bin/sh", "-c", script, folder], stderr=subprocess.DEVNULL, env={"PATH": os.defpath})


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


class _OutputTail(threading.Thread):
    """Reads a stream to its end, and keeps the last `limit` bytes."""

    def __init__(self, stream: IO[bytes] | None, limit: int) -> None:
        super().__init__(daemon=True)
        self._stream = stream
        self._limit = limit
        self._kept = bytearray()
        self.truncated = False
        self.start()

    def run(self) -> None:
        if self._stream is None:
            return
        with self._stream:
            while chunk := os.read(self._stream.fileno(), 2**16):
                self._kept += chunk
                if len(self._kept) > self._limit:
                    self.truncated = True
                    del self._kept[: -self._limit]

    def text(self) -> str:
        self.join(_GRACE_SECONDS)
        return self._kept.decode(errors="replace")


def _serve() -> None:
    requests: _Requests = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while request := requests.get():
        print(json.dumps(_run(*request)), flush=True)


def _listen(requests: _Requests) -> None:
    stop = threading.Event()
    with suppress(ValueError):  # outrider was killed in the middle of a request.
        for line in sys.stdin:
            if line.isspace():
                stop.set()
            else:
                stop = threading.Event()
                requests.put((json.loads(line), stop))
    stop.set()
    requests.put(None)


def _run(request: dict[str, Any], stop: threading.Event) -> dict[str, Any]:
    started = time.monotonic()
    try:
        process = _start(request)
    except (OSError, ValueError) as error:
        os.write(sys.stdout.fileno(), bytes(PID_BYTES))
        return {"failure": str(error)}
    os.write(sys.stdout.fileno(), process.pid.to_bytes(PID_BYTES))
    output = _OutputTail(process.stdout, request["max_output"])
    errors = _OutputTail(process.stderr, request["max_output"])

    def wait_for_exit() -> None:
        process.wait()
        stop.set()

    waiter = threading.Thread(target=wait_for_exit)
    waiter.start()
    stop.wait(request["timeout"])
    exit_code = process.returncode
    seconds = round(time.monotonic() - started, 3)
    if exit_code is None:
        signal_group(process.pid, signal.SIGTERM)  # A container's client passes this on.
        waiter.join(_GRACE_SECONDS)
    signal_group(process.pid, signal.SIGKILL)
    waiter.join()
    _end_orphans()
    return {
        "exit_code": exit_code,
        "seconds": seconds,
        "output": output.text(),
        "errors": errors.text(),
        "truncated": output.truncated or errors.truncated,
    }


def _start(request: dict[str, Any]) -> subprocess.Popen[bytes]:
    with open(request["stdin"], "rb") as stdin:
        return subprocess.Popen(
            request["arguments"],
            cwd=request["folder"],
            env=request["environment"],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if request["separate_errors"] else subprocess.STDOUT,
            start_new_session=True,
        )


def _end_orphans() -> None:
    """Kill and reap until no child is left."""
    deadline = time.monotonic() + 5 * _GRACE_SECONDS  # One that runs as another user cannot be killed.
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                import psutil

                for child in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        child.kill()
                time.sleep(0.005)


if __name__ == "__main__":
    if sys.platform == "linux":  # Orphans, daemons included, now become our children.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A shell starts a background job with SIGINT ignored. Commands must not inherit that, or their tests would differ.
    for inherited in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM):
        signal.signal(inherited, signal.SIG_DFL)
    try:
        _serve()
    finally:
        remove_folder(sys.argv[1])
        os._exit(0)  # The listener may hold the lock of standard input.
