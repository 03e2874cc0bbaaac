"""Files as a git pack, after gitformat-pack(5). Having git import them costs as much as the rest of an attempt."""

import hashlib
import struct
import zlib
from collections import Counter, defaultdict
from itertools import accumulate

from outrider.engine.replay.files import Files

__all__ = ["Pack"]

_TYPES = {b"commit": 1, b"tree": 2, b"blob": 3}
_SIGNATURE = b"Replay <replay@example.invalid> 946684800 +0000"
_HEADER_BYTES = 12


class Pack:
    def __init__(self) -> None:
        self._entries: dict[bytes, bytes] = {}

    def commit(self, files: Files) -> str:
        """Add a commit without a parent or a true date, and give its id."""
        folders: dict[bytes, dict[bytes, bytes]] = defaultdict(dict)
        for path, (mode, data) in files.items():
            folder, _, name = path.encode(errors="surrogateescape").rpartition(b"/")
            folders[folder][name] = b"%b %b\0%b" % (mode.encode(), name, self._add(b"blob", data))
            while folder and (folder := folder.rpartition(b"/")[0]) not in folders:
                folders[folder] = {}
        for folder in sorted({b"", *folders}, reverse=True):  # children first, and the root last
            tree = self._add(b"tree", b"".join(entry for _, entry in sorted(folders[folder].items())))
            parent, _, name = folder.rpartition(b"/")
            folders[parent][name + b"/"] = b"40000 %b\0%b" % (name, tree)  # git sorts a folder as if it ended in `/`
        text = b"tree %b\nauthor %b\ncommitter %b\n\nSnapshot\n" % (tree.hex().encode(), _SIGNATURE, _SIGNATURE)
        return self._add(b"commit", text).hex()

    def serialise(self) -> tuple[bytes, bytes]:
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
