"""The files from which a score is estimated: Gittensor's registry and constants, and the user's own facts."""

import os
import re
from typing import Any

import msgspec

from outrider.engine.numbers import is_number
from outrider.engine.score.constants import SATURATION_MODEL, Constants, parse_scoring_constants
from outrider.engine.score.estimate import ScoreModel
from outrider.engine.score.inputs import ScoreInput
from outrider.engine.score.registry import RegistryEntry
from outrider.errors import InputError
from outrider.sources.documents import read_document
from outrider.sources.files import StrPath, read_text
from outrider.sources.trees import MAX_DOCUMENT_BYTES

__all__ = ["ContributorFacts", "read_facts", "read_model"]


class ContributorFacts(ScoreInput, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What the user says of themselves and of the pull request."""

    closed_pull_request_rate: float = 0
    knows_language: bool = False


def read_facts(file: StrPath) -> dict[str, Any]:
    """The fields of `ContributorFacts` that the file gives, by their names in Python."""

    def convert(document: Any) -> dict[str, Any]:
        facts = msgspec.convert(_without_nulls(document), ContributorFacts)
        fields = msgspec.structs.fields(ContributorFacts)
        return {
            field.name: getattr(facts, field.name) for field in fields if document.get(field.encode_name) is not None
        }

    return read_document(file, convert, "write keys such as credibility, mergedPullRequests and openPrCount")


def read_model(registry: StrPath | None, constants: StrPath | None, repo_name: str) -> ScoreModel:
    """The rules for one repository. `registry` holds entries by repository name, or just this repository's entry."""
    values, name = ({}, SATURATION_MODEL) if constants is None else _read_constants(constants)

    def convert(document: object) -> ScoreModel:
        entry = _find_entry(msgspec.convert(document, dict[str, Any]), repo_name)
        if entry is None:
            return ScoreModel(None, msgspec.convert(values, Constants), name)
        # In Gittensor's registry these two sections hold a repository's own values of the constants.
        own = {
            key: value
            for part in ("eligibility", "scoring")
            for key, value in _without_nulls(entry.get(part, {})).items()
        }
        entry["timeDecay"] = _camel_keys(entry.get("timeDecay", own.get("time_decay", {})))
        overridden = values | {key.upper(): value for key, value in own.items()}
        return ScoreModel(msgspec.convert(entry, RegistryEntry), msgspec.convert(overridden, Constants), name)

    if registry is None:
        return convert({})
    return read_document(registry, convert, "give Gittensor's master_repositories.json, or one entry of it")


def _read_constants(file: StrPath) -> tuple[dict[str, float], str]:
    parsed = parse_scoring_constants(read_text(file, MAX_DOCUMENT_BYTES))
    if not parsed.constants:
        raise InputError(f"{os.fspath(file)} sets no known constant; write lines like MERGED_PR_BASE_SCORE = 25")
    # A file that sets only a few constants says nothing of the model.
    return parsed.constants, SATURATION_MODEL if parsed.active_model == "unknown" else parsed.active_model


def _find_entry(registry: dict[str, Any], repo_name: str) -> dict[str, Any] | None:
    entries = {name.lower(): entry for name, entry in registry.items() if "/" in name}
    if entries and not repo_name:
        raise InputError("it lists repositories by name, and this one has no GitHub remote or --target")
    if not registry or (entries and repo_name.lower() not in entries):
        return None
    entry = _camel_keys(entries[repo_name.lower()] if entries else registry)
    if "emissionShare" not in entry:
        raise InputError("the entry has no emission_share")
    return entry


def _camel_keys(mapping: object) -> dict[str, Any]:
    return {
        re.sub("_(.)", lambda found: found[1].upper(), key): value for key, value in _without_nulls(mapping).items()
    }


def _without_nulls(mapping: object) -> dict[str, Any]:
    values = msgspec.convert(mapping, dict[str, Any])
    for key, value in values.items():
        if isinstance(value, float) and not is_number(value):
            raise InputError(f"{key} is not a finite number")
    return {key: value for key, value in values.items() if value is not None}
