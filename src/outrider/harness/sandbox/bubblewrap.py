"""Confinement by bubblewrap, on Linux."""

from collections.abc import Sequence

from outrider.harness.sandbox.rules import PathRule

__all__ = ["command_prefix"]


def command_prefix(program: str, rules: Sequence[PathRule], network: bool) -> list[str]:
    # Without its capabilities, even root cannot undo the mounts. A new /proc shows no other process's environment.
    line = [program, "--die-with-parent", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"]
    line += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    if not network:
        line.append("--unshare-net")
    for path, access, source in rules:
        if source is None:
            line += ["--tmpfs", path]
        else:
            line += ["--bind" if access == "write" else "--ro-bind", source, path]
    # An empty folder stays writable until the exceptions inside it have their mount points.
    for rule in rules:
        if rule.source is None:
            line += ["--remount-ro", rule.path]
    return [*line, "--"]
