"""A process that runs commands for outrider and answers for everything that they start.

It reads one JSON request a line, and answers with the command's process id and then a line of JSON. When its input
closes, as it does even when outrider is killed, it ends the command in flight and deletes its folder. It runs as a
script, and imports nothing of outrider's.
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
_KEPT_OUTPUT_BYTES = 4 * 2**20


def remove_folder(folder: str) -> None:
    """Delete a folder, however deep it is and whatever modes a command left in it."""
    with suppress(OSError, RecursionError):
        os.chmod(folder, 0o700)
        shutil.rmtree(folder)
    if os.path.lexists(folder):
        script = 'chmod -R u+rwX "$0"; rm -rf "$0"'
        subprocess.run(["/bin/sh", "-c", script, folder], stderr=subprocess.DEVNULL, env={"PATH": os.defpath})


class _Keeper:
    def __init__(self) -> None:
        self._requests: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self._wake = threading.Event()
        self._dismissed = False

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while request := self._requests.get():
            print(json.dumps(self._run(**request)), flush=True)

    def _listen(self) -> None:
        with suppress(ValueError):  # half a request
            for line in sys.stdin:
                self._requests.put(json.loads(line))
        self._dismissed = True
        self._wake.set()
        self._requests.put(None)

    def _run(self, command: str, folder: str, environment: dict[str, str], stdin: str, timeout: float) -> object:
        self._wake.clear()
        started, output = time.monotonic(), bytearray()
        with open(stdin, "rb") as given:
            process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                cwd=folder,
                env=environment,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        os.write(sys.stdout.fileno(), process.pid.to_bytes(PID_BYTES))
        reader = threading.Thread(target=_keep_tail, args=(process.stdout, output), daemon=True)
        waiter = threading.Thread(target=self._await, args=(process,))
        reader.start()
        waiter.start()
        if not self._dismissed:
            self._wake.wait(timeout)
        exit_code, seconds = process.returncode, round(time.monotonic() - started, 3)
        if exit_code is None:
            signal_group(process.pid, signal.SIGTERM)  # a container's client passes this on
            waiter.join(_GRACE_SECONDS)
        signal_group(process.pid, signal.SIGKILL)
        waiter.join()
        _end_orphans()
        reader.join(_GRACE_SECONDS)
        return exit_code, seconds, output[-_KEPT_OUTPUT_BYTES:].decode(errors="replace")

    def _await(self, process: subprocess.Popen[bytes]) -> None:
        process.wait()
        self._wake.set()


def _keep_tail(stream: IO[bytes], output: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 2**16):
            output += chunk
            del output[:-_KEPT_OUTPUT_BYTES]


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def _end_orphans() -> None:
    """Kill and reap until no child is left."""
    deadline = time.monotonic() + 5 * _GRACE_SECONDS  # one that runs as another user cannot be killed
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                import psutil

                for child in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        child.kill()
                time.sleep(0.005)


if __name__ == "__main__":
    if sys.platform == "linux":  # orphans, daemons included, now become our children
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        _Keeper().serve()
    finally:
        remove_folder(sys.argv[1])
        os._exit(0)  # the listener may hold the lock of standard input
