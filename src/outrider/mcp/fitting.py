"""Cutting an answer down to what a client will take, and saying what was cut."""

from collections import Counter
from typing import Any

from outrider.engine.records import json_bytes

__all__ = ["MAX_CHARACTERS", "OMITTED_SCHEMA", "fit"]

MAX_CHARACTERS = 11_500
"""Codex cuts the middle out of an answer of about 12,000. It counts the bytes of UTF-8, and so does this."""
OMITTED_SCHEMA = {
    "type": "object",
    "additionalProperties": {"type": "integer"},
    "description": "How many items or characters were cut from the end of each field. The command line gives them all.",
}

# Lists that only support an answer, and how much of each a model needs.
_SAMPLES = {"skipped": 5, "excluded": 10, "changedFiles": 20, "sessions": 0, "similar": 3, "findings.evidence": 1}
_ROOM_FOR_OMITTED = 500


def fit(answer: dict[str, Any]) -> dict[str, Any]:
    """The answer within `MAX_CHARACTERS`. Lists keep their start, where the best is; `omitted` counts the rest."""
    omitted: Counter[str] = Counter()
    answer = _sample(answer, "", omitted)
    while len(json_bytes(answer)) > MAX_CHARACTERS - _ROOM_FOR_OMITTED:
        answer = _shrink(answer, "", omitted)
    return {**answer, "omitted": dict(+omitted)} if +omitted else dict(answer)


def _sample(value: Any, path: str, omitted: Counter[str]) -> Any:
    if isinstance(value, dict):
        return {key: _sample(item, _below(path, key), omitted) for key, item in value.items()}
    if isinstance(value, list):
        kept = value[: _SAMPLES.get(path, _SAMPLES.get(path.rpartition(".")[2]))]
        omitted[path] += len(value) - len(kept)
        return [_sample(item, path, omitted) for item in kept]
    # The protocol is UTF-8, which a file's name need not be.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _shrink(value: Any, path: str, omitted: Counter[str]) -> Any:
    """Cut the last quarter of the list or text that weighs the most."""
    if isinstance(value, dict | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        weights: dict[Any, int] = {key: len(json_bytes(part)) for key, part in parts}
        key = max(weights, key=weights.__getitem__)
        if isinstance(value, dict) or weights[key] > MAX_CHARACTERS // 2:
            value[key] = _shrink(value[key], _below(path, key) if isinstance(value, dict) else path, omitted)
            return value
    kept = value[: len(value) * 3 // 4]
    omitted[path] += len(value) - len(kept)
    return kept


def _below(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key
