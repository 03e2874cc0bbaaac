"""Answering a stream of requests for the engine's operations."""

import io
from collections.abc import Iterator
from typing import cast

from outrider.engine.documents import load_json
from outrider.engine.records import to_data
from outrider.errors import InputError
from outrider.operations import call
from outrider.sources.files import StrPath, encoding_of, input_name, open_input

__all__ = ["answer_requests"]

_LONGEST_LINE = 128 * 2**20


def answer_requests(file: StrPath) -> Iterator[dict[str, object]]:
    """One answer for each line of the file that is not blank, as soon as that line has been read."""
    with open_input(file) as stream:
        encoding = encoding_of(cast(io.BufferedReader, stream).peek(4))
        lines = io.TextIOWrapper(stream, encoding, errors="replace")
        while line := lines.readline(_LONGEST_LINE + 1):
            if len(line) > _LONGEST_LINE:
                raise InputError(f"{input_name(file)} has a line over {_LONGEST_LINE:,} characters; send less at once")
            if line.strip():
                yield _answer(line)


def _answer(line: str) -> dict[str, object]:
    request_id = None
    try:
        request = load_json(line)
        if not isinstance(request, dict):
            raise InputError('a request is an object: {"id", "op", "input"}')
        request_id = to_data(request.get("id"))
        arguments = request.get("input")
        output = call(str(request.get("op")), {} if arguments is None else arguments)
        return {"id": request_id, "output": to_data(output)}
    except InputError as error:
        return {"id": request_id, "error": str(error)}
    except Exception as error:  # one request must not end the stream for those behind it
        return {"id": request_id, "error": f"cannot compute this input: {error!r}"}
