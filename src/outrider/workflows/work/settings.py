"""The settings of a run: from the user's options, the operator policy and the repository's goal spec."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from outrider.engine.agents import CLIENTS, parse_agent
from outrider.engine.config.operator_policy import MAX_OPERATOR_POLICY_BYTES
from outrider.engine.config.parsing import load_settings
from outrider.engine.documents import value_at
from outrider.engine.redaction import redact_secrets
from outrider.engine.work.records import WorkCaps, WorkSettings
from outrider.errors import InputError
from outrider.harness.shell import require_timeout
from outrider.sources.files import read_text
from outrider.workflows.settings import load_operator_policy

__all__ = ["absolute_paths", "load_caps", "require_installed", "with_options"]

_OWN_AGENT = "--agent NAME=COMMAND"
_COMMAND_FLAGS = {"agents": "--agent", "test_cmd": "--test-cmd", "setup": "--setup", "submit": "--submit"}


def load_caps() -> WorkCaps:
    """Read the caps from the operator policy. Raises `InputError` if it has a fault, which may be a lost limit."""
    loaded = load_operator_policy()
    if loaded.faults:
        raise InputError(f"{loaded.faults[0]}. No agent starts until the operator policy is mended")
    policy, limits = loaded.spec, loaded.spec.cap_limits
    written, _ = load_settings(loaded.path and read_text(loaded.path), MAX_OPERATOR_POLICY_BYTES)
    # The default turn caps are below what real agents need, so only those that the operator wrote apply.
    return WorkCaps(
        rounds=int(policy.max_iterations),
        cost_usd=limits.budget,
        seconds=limits.elapsed_ms / 1000,
        turns=limits.turns if _is_written(written, "capLimits", "turns") else None,
        turns_per_round=int(policy.max_turns_per_iteration) if _is_written(written, "maxTurnsPerIteration") else None,
    )


def with_options(settings: WorkSettings, **options: Any) -> WorkSettings:
    """Return settings with the options that were given, which are those that are not None. Raises `InputError`."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in settings.withheld:
        if name not in given:
            raise InputError(f"the run's {_COMMAND_FLAGS[name]} held a credential, and was not stored; give it again")
    settings = replace(settings, **given)
    _validate(settings)
    return replace(settings, withheld=tuple(name for name in _COMMAND_FLAGS if _holds_credential(settings, name)))


def _validate(settings: WorkSettings) -> None:
    names = [parse_agent(agent).name for agent in settings.agents]
    if not names:
        raise InputError(f"give an agent: {_agents_to_choose() or '--agent claude, for example'}, or {_OWN_AGENT}")
    if len(set(names)) < len(names):
        raise InputError("two agents have the same name; give each its own")
    if settings.jobs < 1:
        raise InputError("--jobs must be above 0")
    require_timeout(settings.timeout)


def require_installed(agents: Sequence[str]) -> None:
    """Raise `InputError` if no agent could start here. One that is missing beside others is only passed over."""
    missing = []
    for agent in map(parse_agent, agents):
        if agent.client is None or shutil.which(agent.client.name):
            return
        missing.append(agent.client.name)
    names = " or ".join(dict.fromkeys(missing))
    raise InputError(
        f"no program named {names} is on your PATH; install it, or give {_agents_to_choose() or _OWN_AGENT}"
    )


def _agents_to_choose() -> str:
    return " or ".join(f"--agent {name}" for name in CLIENTS if shutil.which(name))


def absolute_paths(files: list[str | os.PathLike[str]]) -> tuple[str, ...]:
    """An export is read again before each issue and by `resume`, so it must be a file."""
    for file in files:
        if not Path(file).is_file():
            raise InputError(f"{os.fspath(file)} is not a file; save the issues in one, and give its path")
    return tuple(os.path.abspath(file) for file in files)


def _is_written(document: object, *keys: str) -> bool:
    return value_at(document, keys) is not None


def _holds_credential(settings: WorkSettings, name: str) -> bool:
    commands = settings.agents if name == "agents" else [getattr(settings, name) or ""]
    return any(redact_secrets(command) != command for command in commands)
