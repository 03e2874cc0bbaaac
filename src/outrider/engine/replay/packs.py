"""Files as a git repository, after gitformat-pack(5) and gitformat-index(5).

Having git import them costs as much as the rest of an attempt.
"""

import hashlib
import struct
import zlib
from collections import Counter, defaultdict
from itertools import accumulate

from outrider.engine.replay.files import REGULAR, File, Files

__all__ = ["Pack"]

_TYPES = {b"commit": 1, b"tree": 2, b"blob": 3}
_SIGNATURE = b"Replay <replay@example.invalid> 946684800 +0000"
_HEADER_BYTES = 12
_SETTINGS = {
    "HEAD": b"ref: refs/heads/main\n",
    "config": b"[user]\n\tname = Replay\n\temail = replay@example.invalid\n",
    "info/attributes": b"* -text -filter -ident -working-tree-encoding\n",  # files are exactly their blobs
}


class Pack:
    def __init__(self) -> None:
        self._entries: dict[bytes, bytes] = {}
        self._staged: dict[bytes, bytes] = {}
        self._head = ""

    def commit(self, files: Files) -> str:
        """Add a commit without a parent or a true date, check it out, and give its id."""
        folders: dict[bytes, dict[bytes, bytes]] = defaultdict(dict)
        self._staged = {}
        for text, (mode, data) in files.items():
            path, blob = text.encode(errors="surrogateescape"), self._add(b"blob", data)
            folder, _, name = path.rpartition(b"/")
            folders[folder][name] = b"%b %b\0%b" % (mode.encode(), name, blob)
            # Without times or a size, git compares the contents.
            entry = struct.pack(">24xI12x20sH", int(mode, 8), blob, min(len(path), 0xFFF)) + path
            self._staged[path] = entry + bytes(8 - len(entry) % 8)
            while folder and (folder := folder.rpartition(b"/")[0]) not in folders:
                folders[folder] = {}
        for folder in sorted({b"", *folders}, reverse=True):  # children first, and the root last
            tree = self._add(b"tree", b"".join(entry for _, entry in sorted(folders[folder].items())))
            parent, _, name = folder.rpartition(b"/")
            folders[parent][name + b"/"] = b"40000 %b\0%b" % (name, tree)  # git sorts a folder as if it ended in `/`
        commit = b"tree %b\nauthor %b\ncommitter %b\n\nSnapshot\n" % (tree.hex().encode(), _SIGNATURE, _SIGNATURE)
        self._head = self._add(b"commit", commit).hex()
        return self._head

    def git_folder(self) -> Files:
        """The files of `.git`."""
        pack, pack_index = self._serialise()
        name, staged = f"objects/pack/pack-{pack[-20:].hex()}", [entry for _, entry in sorted(self._staged.items())]
        contents = {
            "refs/heads/main": f"{self._head}\n".encode(),
            "index": _with_checksum(b"DIRC", struct.pack(">II", 2, len(staged)), *staged),
            f"{name}.pack": pack,
            f"{name}.idx": pack_index,
        }
        return {f".git/{path}": File(REGULAR, data) for path, data in (_SETTINGS | contents).items()}

    def _serialise(self) -> tuple[bytes, bytes]:
        """The pack, and its index in version 1."""
        pack = _with_checksum(b"PACK", struct.pack(">II", 2, len(self._entries)), *self._entries.values())
        offsets = sorted(
            zip(self._entries, accumulate(map(len, self._entries.values()), initial=_HEADER_BYTES), strict=False)
        )
        by_first_byte = Counter(object_id[0] for object_id in self._entries)
        fanout = struct.pack(">256I", *accumulate(by_first_byte[byte] for byte in range(256)))
        return pack, _with_checksum(fanout, *(struct.pack(">I20s", at, name) for name, at in offsets), pack[-20:])

    def _add(self, kind: bytes, data: bytes) -> bytes:
        object_id = hashlib.sha1(b"%b %d\0%b" % (kind, len(data), data), usedforsecurity=False).digest()
        header, size = [_TYPES[kind] << 4 | len(data) & 15], len(data) >> 4
        while size:
            header[-1] |= 128
            header.append(size & 127)
            size >>= 7
        self._entries[object_id] = bytes(header) + zlib.compress(data, 0)
        return object_id


def _with_checksum(*parts: bytes) -> bytes:
    data = b"".join(parts)
    return data + hashlib.sha1(data, usedforsecurity=False).digest()
