"""Describing the tools to a client, and answering a call of one."""

import inspect
import os
import re
from collections.abc import Container
from typing import Any, get_type_hints

from outrider.engine.records import json_schema, to_data, to_json
from outrider.engine.text import printable
from outrider.errors import InputError, explain
from outrider.mcp.fitting import OMITTED_SCHEMA, fit
from outrider.mcp.tools import CALLER, MAY_READ_GITHUB, TOOLS, WRITES, Caller
from outrider.operations.wire import input_type, invoke

__all__ = ["call_tool", "describe_tools"]

# What stands in backticks is another program's command line, and keeps its flags.
_COMMAND_OR_FLAG = re.compile(r"`[^`]*`|(?<![\w-])--([a-z][a-z-]*)(?: [A-Z]+\b)?")


def describe_tools() -> list[dict[str, Any]]:
    tools = []
    for name, function in TOOLS.items():
        output = _object_schema(get_type_hints(function)["return"])
        output["properties"]["omitted"] = OMITTED_SCHEMA
        tool = {
            "name": name,
            "description": inspect.getdoc(function),
            "inputSchema": _object_schema(input_type(function)) | {"additionalProperties": False},
            "outputSchema": output,
            "annotations": {
                "readOnlyHint": name not in WRITES,
                "destructiveHint": False,
                "openWorldHint": name in MAY_READ_GITHUB,
            },
        }
        tools.append(tool)
    return tools


def call_tool(name: str, arguments: object, folder: str, caller: Caller) -> dict[str, Any]:
    """Return the protocol's result of a call. Relative paths start at `folder`."""
    known = input_type(TOOLS[name]).__struct_encode_fields__ if name in TOOLS else ()
    CALLER.set(caller)
    try:
        _check_call(name, arguments, known)
        os.chdir(folder)
        answer = to_data(invoke(TOOLS[name], arguments))
    except Exception as error:
        message = _name_arguments(printable(str(explain(error))), known)
        return {"content": [{"type": "text", "text": message}], "isError": True}
    if "notes" in answer:
        answer["notes"] = [_name_arguments(note, known) for note in answer["notes"]]
    answer = fit(answer)
    return {"content": [{"type": "text", "text": to_json(answer)}], "structuredContent": answer, "isError": False}


def _check_call(name: str, arguments: object, known: tuple[str, ...]) -> None:
    if name not in TOOLS:
        raise InputError(f"there is no tool {name!r}; choose from {', '.join(TOOLS)}")
    if not isinstance(arguments, dict):
        raise InputError("the arguments must be an object")
    for key in arguments:
        if key not in known:
            raise InputError(f"{name} has no argument {key!r}; it takes {', '.join(known)}")


def _name_arguments(message: str, known: Container[str]) -> str:
    """The workflows name the command line's flags, and an agent has only the tool's arguments."""

    def rename(found: re.Match[str]) -> str:
        return f"`{found[1]}`" if found[1] in known else found[0]

    return _COMMAND_OR_FLAG.sub(rename, message)


def _object_schema(kind: type) -> dict[str, Any]:
    """The protocol wants `type: object` at the top, and not a reference to it."""
    schema = to_data(json_schema(kind))
    definitions = schema["$defs"]
    top: dict[str, Any] = definitions.pop(schema["$ref"].rpartition("/")[2])
    return top | {"$defs": definitions} if definitions else top
