"""Confinement by Seatbelt, on macOS. In a profile, the last rule that matches decides."""

from collections.abc import Sequence

from outrider.harness.sandbox.rules import PathRule

__all__ = ["PROGRAM", "command_prefix"]

PROGRAM = "/usr/bin/sandbox-exec"
_START = """(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
(deny appleevent-send lsopen job-creation)
(deny signal process-info*)
(allow signal process-info* (target same-sandbox))
(deny network-outbound (remote unix-socket))"""
_NAME_LOOK_UPS = '(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))'
_LOOPBACK_ONLY = '(deny network-outbound (remote ip "*:*"))\n(allow network-outbound (remote ip "localhost:*"))'
_RULES = {
    "hide": "(deny file-read-data file-write* {0})",
    "read": "(allow file-read-data {0})\n(deny file-write* {0})",
    "write": "(allow file-read-data file-write* {0})\n(allow network-outbound (remote unix-socket {0}))",
}


def command_prefix(rules: Sequence[PathRule], network: bool) -> list[str]:
    profile = [_START, _NAME_LOOK_UPS if network else _LOOPBACK_ONLY]
    parameters = []
    for number, rule in enumerate(rules):
        # Paths go in as parameters, so that none can be taken for part of the profile.
        parameters.append(f"-DPATH{number}={rule.path}")
        profile.append(_RULES[rule.access].format(f'(subpath (param "PATH{number}"))'))
    return [PROGRAM, "-p", "\n".join(profile), *parameters, "--"]
