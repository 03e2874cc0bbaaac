"""Keeping credentials out of the database. Text that a user, an agent or a failure wrote is stored through here."""

import sqlite3
from typing import Any

from outrider.engine.records import Record, to_data, to_json
from outrider.engine.redaction import redact_secrets

__all__ = ["execute_redacted", "redacted_json"]


def execute_redacted(database: sqlite3.Connection, statement: str, *values: object) -> sqlite3.Cursor:
    """Run a statement with the credentials in its values hidden. A record or a dict is passed as JSON text.

    Use it to look a row up too, so that a key is spelled as it was stored.
    """
    parameters: list[object] = []
    for value in values:
        if isinstance(value, Record | dict):
            parameters.append(redacted_json(value))
        elif isinstance(value, str):
            # SQLite refuses the lone surrogates of an argument that was not UTF-8.
            parameters.append(redact_secrets(value).encode(errors="replace").decode())
        else:
            parameters.append(value)
    return database.execute(statement, parameters)


def redacted_json(value: object) -> str:
    """Return the JSON text of a value, with the credentials in all of its strings hidden."""
    return to_json(_redact_strings(to_data(value)))


def _redact_strings(data: Any) -> Any:
    """Redact string by string: in JSON text, escapes would hide a credential, and a match could swallow a quote."""
    if isinstance(data, str):
        return redact_secrets(data)
    if isinstance(data, list):
        return [_redact_strings(item) for item in data]
    if isinstance(data, dict):
        return {key: _redact_strings(item) for key, item in data.items()}
    return data
