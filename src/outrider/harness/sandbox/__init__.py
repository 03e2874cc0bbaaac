"""Enforcing a `Confinement` with the best mechanism that works on this machine."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from outrider.errors import InputError
from outrider.harness.confinement import Confinement
from outrider.harness.credentials import credential_sockets
from outrider.harness.sandbox import bubblewrap, seatbelt
from outrider.harness.sandbox.rules import PathRule, clean_settings, path_rules

__all__ = ["FAILURE_PREFIXES", "Mechanism", "confine", "require_sandbox", "works"]

Mechanism = Literal["bubblewrap", "landlock", "landlock-alone", "seatbelt"]
"""`landlock-alone` is Landlock where namespaces are forbidden, as in most containers."""

FAILURE_PREFIXES = ("bwrap: ", "landlock: ", "sandbox-exec: ")
"""How the one line starts that a mechanism prints when it cannot start a command."""

_LINUX: tuple[Mechanism, ...] = ("bubblewrap", "landlock", "landlock-alone")
_MACOS: tuple[Mechanism, ...] = ("seatbelt",)
_CURE = "install bubblewrap and allow it user namespaces, or pass --no-sandbox to run commands with all your rights"


def require_sandbox() -> Mechanism:
    """Return the mechanism that will confine commands. Raises `InputError` with the cure if there is none."""
    mechanism = next(filter(works, _MACOS if sys.platform == "darwin" else _LINUX), None)
    if mechanism is None:
        raise InputError(f"this machine has no working sandbox; {_CURE}")
    if mechanism == "landlock-alone" and (sockets := credential_sockets()):
        raise InputError(f"without namespaces, the sandbox cannot keep commands from {min(sockets)}; {_CURE}")
    return mechanism


@cache
def works(mechanism: Mechanism) -> bool:
    """Try a mechanism. Being installed is not enough, since containers and AppArmor forbid namespaces."""
    try:
        line = [*_command_prefix(mechanism, [], network=False), "/bin/sh", "-c", ":"]
        return subprocess.run(line, capture_output=True, stdin=subprocess.DEVNULL, cwd="/").returncode == 0
    except OSError:
        return False


def confine(
    confinement: Confinement, inherited: Mapping[str, str], temp: Path, stand_ins: Path
) -> tuple[list[str], dict[str, str]]:
    """Return the words to put before a command, and its environment. Cleaned settings are put in `stand_ins`."""
    mechanism = require_sandbox()
    environment = confinement.environment(inherited)
    copies = clean_settings(confinement.cleaned, stand_ins)
    for file, copy in copies.items():
        if variable := confinement.cleaned[file]:
            environment.pop(variable.lower(), None)
            environment[variable] = os.fspath(copy)
    # Java and zsh ignore TMPDIR, and /tmp cannot be written.
    java_options = environment.get("JAVA_TOOL_OPTIONS", "")
    environment["JAVA_TOOL_OPTIONS"] = f'{java_options} -Djava.io.tmpdir="{temp}"'.lstrip()
    environment["TMPPREFIX"] = os.fspath(temp / "zsh")
    rules = path_rules(confinement, temp, copies, stand_ins)
    return _command_prefix(mechanism, rules, confinement.network), environment


def _command_prefix(mechanism: Mechanism, rules: Sequence[PathRule], network: bool) -> list[str]:
    if mechanism == "bubblewrap":
        return bubblewrap.command_prefix(shutil.which("bwrap") or "bwrap", rules, network)
    if mechanism == "seatbelt":
        return seatbelt.command_prefix(rules, network)
    nono = find_spec("nono_py")
    if nono is None or nono.origin is None:
        raise FileNotFoundError("nono-py is not installed")
    # Landlock alone can only block all addresses or none. On a machine with nothing but loopback, none is right.
    if mechanism == "landlock-alone" and _has_only_loopback():
        network = True
    settings = {
        "library": os.path.dirname(nono.origin),
        "rules": rules,
        "network": network,
        "namespaces": mechanism == "landlock",
    }
    return [sys.executable, "-I", "-S", os.fspath(Path(__file__).with_name("landlock.py")), json.dumps(settings)]


def _has_only_loopback() -> bool:
    try:
        return [name for _, name in socket.if_nameindex()] == ["lo"]
    except OSError:
        return False
