"""Confinement by Landlock, through nono, for Linux without bubblewrap.

It runs as a script, which confines itself and becomes the command: `landlock.py SETTINGS PROGRAM ARGUMENTS...`.
Landlock governs neither Unix sockets nor addresses. So, where the kernel allows it, the script first enters
namespaces, which give it a loopback of its own and let it cover the hidden paths.
"""

import ctypes
import fcntl
import json
import os
import signal
import socket
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import Any

_CLONE_NEWNS, _CLONE_NEWIPC, _CLONE_NEWUSER, _CLONE_NEWNET = 0x20000, 0x8000000, 0x10000000, 0x40000000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _MOUNT_ATTR_RDONLY = 442, -100, 0x8000, 1
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_CAPABILITY_VERSION_3 = 0x20080522
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm")

_Rules = list[tuple[str, str, str | None]]
_libc = ctypes.CDLL(None, use_errno=True)


def _main(settings: dict[str, Any], command: list[str]) -> None:
    nono = _load_nono(settings["library"])
    rules: _Rules = settings["rules"]
    capabilities = nono.CapabilitySet()
    if settings["namespaces"]:
        _enter_namespaces(settings["network"])
        _mount_rules([*rules, *((disk, "hide", os.devnull) for disk in _disks())])
        readable = ["/"]
    else:
        hidden = {*_paths_with("hide", rules), *_disks()}
        readable = [path for root in ("/", *_paths_with("read", rules)) for path in _all_but(root, hidden)]
    writable = [*_DEVICES, *_paths_with("write", rules)]
    _allow(capabilities, readable, nono.AccessMode.READ)
    _allow(capabilities, writable, nono.AccessMode.READ_WRITE)
    # With its capabilities, root could still read the environment of other processes.
    _check(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)), "dropping capabilities")
    if settings["network"] or settings["namespaces"]:
        nono.apply(capabilities)
    else:
        capabilities.block_network()
        nono.apply_seccomp(capabilities)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that.
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


def _paths_with(wanted: str, rules: _Rules) -> list[str]:
    return [path for path, access, _ in rules if access == wanted]


def _load_nono(folder: str) -> Any:
    """Load nono's compiled module alone. Its package also imports an audit log, which takes 0.1 s a command."""
    spec = PathFinder.find_spec("_nono_py", [folder])
    if spec is None or spec.loader is None:
        raise OSError(f"{folder} does not hold nono")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _enter_namespaces(network: bool) -> None:
    user, group = os.getuid(), os.getgid()
    flags = _CLONE_NEWUSER | _CLONE_NEWNS | _CLONE_NEWIPC | (0 if network else _CLONE_NEWNET)
    _check(_libc.unshare(flags), "entering namespaces")
    for name, text in {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}.items():
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    if not network:
        # Inside a sandbox that forbids sockets, as Codex's does, there is no loopback to be had.
        with suppress(PermissionError), socket.socket() as handle:
            fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _mount_rules(rules: _Rules) -> None:
    folder = os.getcwd()
    _mount("none", "/", flags=_MS_REC | _MS_PRIVATE)
    # The sources are opened first, because some are about to be covered.
    sources = {source: os.open(source, os.O_PATH) for _, _, source in rules if source}
    _mount("tmpfs", "/dev/shm", "tmpfs")
    _mount("devpts", "/dev/pts", "devpts", options="newinstance,ptmxmode=0666")
    for path, _, source in rules:
        opened = f"/proc/self/fd/{sources[source]}" if source else None
        _make_mount_point(path, is_folder=opened is None or os.path.isdir(opened))
        if opened:
            _mount(opened, path, flags=_MS_BIND | _MS_REC)
        else:
            _mount("tmpfs", path, "tmpfs")
    # Landlock alone would still let a command change the modes and times of files.
    _set_read_only("/", True, _AT_RECURSIVE)
    for path in ("/dev/shm", *_paths_with("write", rules)):
        _set_read_only(path, False, 0)
    os.chdir(folder)


def _make_mount_point(path: str, is_folder: bool) -> None:
    if os.path.exists(path):
        return
    os.makedirs(path if is_folder else os.path.dirname(path), exist_ok=True)
    if not is_folder:
        os.mknod(path)


def _mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    result = _libc.mount(os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode())
    _check(result, f"mounting {target}")


def _set_read_only(path: str, is_read_only: bool, flags: int) -> None:
    change = (_MOUNT_ATTR_RDONLY, 0) if is_read_only else (0, _MOUNT_ATTR_RDONLY)
    attributes = struct.pack("QQ16x", *change)
    size = ctypes.c_size_t(len(attributes))
    result = _libc.syscall(_SYS_MOUNT_SETATTR, _AT_FDCWD, os.fsencode(path), flags, attributes, size)
    if is_read_only:  # A cache that was read-only outside stays so, and that is no failure.
        _check(result, f"making {path} read-only")


def _disks() -> list[str]:
    """Return the block devices that this user could read, and so find any file in."""
    entries = (entry for entry in os.scandir("/dev") if stat.S_ISBLK(entry.stat(follow_symlinks=False).st_mode))
    return [entry.path for entry in entries if os.access(entry.path, os.R_OK)]


def _all_but(path: str, hidden: set[str]) -> Iterator[str]:
    """Yield the paths that cover `path` without what is hidden in it. Landlock can only allow, never deny."""
    if path in hidden or os.path.islink(path):
        return
    if not any(other.startswith(os.path.join(path, "")) for other in hidden):
        yield path
    elif os.access(path, os.R_OK):
        for name in os.listdir(path):
            yield from _all_but(os.path.join(path, name), hidden)


def _allow(capabilities: Any, paths: list[str], mode: Any) -> None:
    for path in paths:
        if os.path.isdir(path):
            capabilities.allow_path(path, mode)
        elif os.path.exists(path):
            capabilities.allow_file(path, mode)


def _check(result: int, action: str) -> None:
    if result:
        raise OSError(f"{action} failed: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    try:
        _main(json.loads(sys.argv[1]), sys.argv[2:])
    except (OSError, RuntimeError, ValueError, ImportError) as error:
        sys.exit(f"landlock: {error}")
