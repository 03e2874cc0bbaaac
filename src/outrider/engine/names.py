"""Repository names and run ids."""

import re
from typing import NewType

from outrider.errors import InputError

__all__ = ["RepoName", "local_name", "parse_repo_name", "parse_run_id", "require_login", "require_repo_name"]

RepoName = NewType("RepoName", str)
"""`owner/name`, trimmed and valid, in the case that it was given."""

_PART = r"(?!\.\.?(?:/|$))[A-Za-z0-9_.-]+"  # neither `.` nor `..`
_REPO_NAME = re.compile(f"{_PART}/{_PART}")
_RUN_ID = re.compile(r"[^\r\n\0]{1,160}")


def parse_repo_name(value: object) -> RepoName | None:
    return RepoName(value.strip()) if isinstance(value, str) and _REPO_NAME.fullmatch(value.strip()) else None


def require_repo_name(value: object) -> RepoName:
    name = parse_repo_name(value)
    if name is None:
        raise InputError(f"{value!r} is not a repository name; write it as owner/name")
    return name


def require_login(text: str) -> str:
    """A GitHub login, without the `@` that people put before one."""
    login = text.strip().removeprefix("@")
    if text == "@me" or not re.fullmatch(r"[A-Za-z0-9_-]{1,60}(?:\[bot\])?", login):
        raise InputError(f"{text!r} is not a GitHub login; write the account's name, in letters, digits and hyphens")
    return login


def local_name(folder_name: str) -> RepoName:
    """The name of a project that has no GitHub remote."""
    return RepoName("local/" + (re.sub(r"[^A-Za-z0-9_.-]+", "-", folder_name).strip(".") or "-"))


def parse_run_id(value: object) -> str | None:
    return value.strip() if isinstance(value, str) and _RUN_ID.fullmatch(value.strip()) else None
