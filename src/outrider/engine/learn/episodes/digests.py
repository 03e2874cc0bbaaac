"""The hashes that name episodes, groups and packets. Other implementations must reach the same digits."""

import hashlib
import json

import msgspec

__all__ = ["digest", "fingerprint"]


def fingerprint(value: object, length: int) -> str:
    """SHA-256 of the compact JSON, with keys in the order given."""
    return _hash(value, sort_keys=False)[:length]


def digest(value: object, length: int = 64) -> str:
    """SHA-256 of the compact JSON, with keys sorted at every depth."""
    return _hash(value, sort_keys=True)[:length]


def _hash(value: object, *, sort_keys: bool) -> str:
    text = json.dumps(
        value, separators=(",", ":"), ensure_ascii=False, sort_keys=sort_keys, default=msgspec.to_builtins
    )
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
