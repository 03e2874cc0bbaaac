"""The configuration as plain text."""

from collections.abc import Iterator
from typing import Any

from outrider.engine.records import to_data, to_json
from outrider.workflows.config import Configuration
from outrider.workflows.settings import Loaded

__all__ = ["describe_config"]


def describe_config(config: Configuration) -> str:
    token = "with a token" if config.has_token else "without a token (set GH_TOKEN, or run `gh auth login`)"
    lines = [
        f"outrider {config.version}",
        f"  Settings  {config.config_folder}",
        f"  Data      {config.database}",
        f"  Caches    {config.cache_folder} (safe to delete)",
        f"  GitHub    {config.github_api}, {token}",
        "",
        "Environment",
        *(f"  {name}: {'not set' if value is None else value}" for name, value in config.environment.items()),
        *_section("Your operator policy (policy.yml in the settings folder)", config.operator_policy, in_full=True),
        *_section("The repository's goal spec", config.goal_spec),
        *_section("The repository's focus manifest", config.manifest),
        *_section("The repo config", config.switches),
    ]
    return "\n".join(lines)


def _section(title: str, loaded: Loaded[Any], *, in_full: bool = False) -> Iterator[str]:
    """Unless in full, only what differs from the defaults."""
    defaults = dict(_settings(to_data(type(loaded.spec)())))
    yield ""
    yield f"{title}: {loaded.path or 'no file, so the defaults hold'}"
    for key, value in _settings(to_data(loaded.spec)):
        if value != defaults.get(key):
            yield f"  {key}: {to_json(value)}"
        elif in_full:
            yield f"  {key}: {to_json(value)} (default)"
    yield from (f"  Warning: {warning}" for warning in loaded.warnings)


def _settings(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{prefix}{key}.")
        elif key not in ("present", "warnings"):
            yield prefix + key, value
