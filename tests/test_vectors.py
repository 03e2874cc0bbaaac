"""Every vector, through the table that `outrider call` serves."""

import json
from pathlib import Path

import pytest

from outrider.engine.records import to_data
from outrider.errors import InputError
from outrider.operations import call

VECTORS = {
    f"{file.stem}:{vector['id']}": vector
    for file in sorted(Path(__file__).with_name("vectors").glob("*.jsonl"))
    for vector in map(json.loads, file.read_bytes().splitlines())
}


def assert_matches(actual, expected, where="$"):
    """Objects match on the listed keys, arrays on length and order, and numbers within 1e-9."""
    if isinstance(expected, dict) and "$length" in expected:
        assert len(actual) == expected["$length"], where
    elif isinstance(expected, dict) and "$nonEmpty" in expected:
        assert len(actual) > 0, where
    elif isinstance(expected, dict):
        assert isinstance(actual, dict), where
        for key, value in expected.items():
            assert key in actual, f"{where}.{key}"
            assert_matches(actual[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        assert isinstance(actual, list) and len(actual) == len(expected), where
        for index, value in enumerate(expected):
            assert_matches(actual[index], value, f"{where}[{index}]")
    elif type(expected) in (int, float):
        assert type(actual) in (int, float) and abs(actual - expected) <= 1e-9, f"{where}: {actual} != {expected}"
    else:
        assert type(actual) is type(expected) and actual == expected, f"{where}: {actual!r} != {expected!r}"


@pytest.mark.parametrize("vector", VECTORS.values(), ids=VECTORS)
def test_vector(vector):
    if vector.get("error"):
        with pytest.raises(InputError, match=r"^(?!there is no operation)"):
            call(vector["op"], vector["input"])
    else:
        assert_matches(to_data(call(vector["op"], vector["input"])), vector["expect"])
