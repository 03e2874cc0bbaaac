"""Where policies live, and how a file's name colours what it says."""

import posixpath
import re
from enum import IntEnum

__all__ = [
    "ABOUT_CONTRIBUTING",
    "Kind",
    "confirm_kind",
    "is_document",
    "is_expected",
    "is_translated_guide",
    "is_unreadable_policy",
    "is_worth_listing",
    "kind_of",
]


class Kind(IntEnum):
    """The likeliest home of a policy comes first."""

    POLICY = 1
    """About AI work from top to bottom."""
    GUIDE = 2
    """Addressed to contributors."""
    TEMPLATE = 3
    AGENT_ORDERS = 4
    GENERAL = 5
    """Mostly about the product, so a rule must speak of contributions."""


ABOUT_CONTRIBUTING = re.compile(r"contribut|pull request|\bprs?\b|patches|get involved|to help\b", re.IGNORECASE)

_OPENING_PARAGRAPHS = 6
_AI_WORK = r"(?i)\b(?:ai|llm)[- ](?:generated|assisted|written)|\bus(?:e|ed|ing) (?:of )?(?:an? )?(?:ai|llm)"
_EXTENSIONS = ("", ".md", ".markdown", ".mdx", ".mkd", ".rst", ".rest", ".adoc", ".asciidoc", ".asc", ".txt", ".org")
_UNREAD_EXTENSIONS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".tex", ".png", ".jpg")
_LANGUAGES = r"[._-](?:zh|cn|tw|ja|jp|ko|de|fr|es|pt|it|ru|uk|pl|nl|tr)(?:[_-][a-z]{2,4})?"
_LANGUAGE_SUFFIX = re.compile(rf"(?<=policy){_LANGUAGES}$")
_TRANSLATED_GUIDE = re.compile(
    rf"(?:\.github/|docs?/)?(?:contributing{_LANGUAGES}|contribu(?:ir|er|indo|ire)|mitwirken|beitragen|[贡貢][献獻]指南)"
)
_AI = r"(?:(?:gen|generative )?ai|llms?|artificial intelligence)"
_ABOUT_USE = r"(?:polic(?:y|ies)|usage|use|covenant|contributions?|contributing|guidelines?|disclosure|stance|notice)"
_FILLING = r"(?:and|of|on|for|the|no|tools?|tooling|assisted|assistance|generated|code|coding|agents?|acceptable)"
_KINDS = {
    Kind.POLICY: rf"(?:no |using )?{_AI}(?: readme)?|howtoai"
    rf"|(?=.*{_ABOUT_USE})(?=.*\b{_AI})(?:(?:{_AI}|{_ABOUT_USE}|{_FILLING}) ?){{2,6}}",
    Kind.TEMPLATE: r"(?:pull|merge) requests? template.*|pr template",
    Kind.GUIDE: r"(?:how to |code )?contribut(?:e|ing|ions?|ors? guid\w+)(?: guid\w+| polic\w+| rules| code| en)?"
    r"|noai|contributors|hacking|(?:submitting ?)?(?:patches|pull requests?)",
    Kind.AGENT_ORDERS: r"agents?|claude|gemini|copilot instructions|cursorrules",
    Kind.GENERAL: r"readme|code of conduct|polic(?:y|ies)|governance|develop(?:ment|ing)|guidelines",
}
_GUIDE_PAGES = rf"index|readme|overview|intro\w*|getting started|general|guidelines|rules|.*\b{_AI}\b.*"
_TOP_FOLDERS = r"\.(?:github|gitlab|gitea|forgejo)|docs?|documentation|website"
_GUIDE_FOLDERS = (
    r"contribut(?:e|ing|ions?|ors?)(?:[-_]?(?:docs|guide))?|polic(?:y|ies)|governance|(?:pull|merge)_request_templates?"
)
_INNER_FOLDERS = (
    r"source|src|content|docs|en|dev(?:el|elop|elopers?|elopment)?(?:[-_]?guide)?|internals|community|project|about"
)


def is_document(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in _EXTENSIONS


def is_unreadable_policy(path: str) -> bool:
    """Whether this is an AI policy in a format that is not read, such as `AI_POLICY.pdf`."""
    stem, extension = posixpath.splitext(path.lower())
    return extension in _UNREAD_EXTENSIONS and "polic" in stem and kind_of(f"{stem}.md") is Kind.POLICY


def is_translated_guide(path: str) -> bool:
    return is_document(path) and _TRANSLATED_GUIDE.fullmatch(posixpath.splitext(path)[0].lower()) is not None


def kind_of(path: str) -> Kind | None:
    """What a file's name and folder say that it is, or None if a policy is not to be expected there."""
    folder, name = posixpath.split(path.lower())
    if not is_document(path) or name == "llms.txt":  # That is a summary of the product for models to read.
        return None
    words = " ".join(re.findall("[a-z]+", _LANGUAGE_SUFFIX.sub("", posixpath.splitext(name)[0][:100])))
    kind = next((kind for kind, names in _KINDS.items() if re.fullmatch(names, words)), None)
    parent = posixpath.basename(folder)
    if "request_template" in parent:
        return Kind.TEMPLATE
    if re.fullmatch(_GUIDE_FOLDERS, parent) and (re.fullmatch(_GUIDE_PAGES, words)):
        return kind if kind is Kind.POLICY else Kind.GUIDE
    return kind


def confirm_kind(kind: Kind, path: str, text: str) -> Kind:
    """A page such as `docs/ai-usage.md` is often about the product, unless it speaks of AI and contributions."""
    if kind is not Kind.POLICY or "polic" in path.lower():
        return kind
    for number, paragraph in enumerate(text.split("\n\n")):
        if ABOUT_CONTRIBUTING.search(paragraph) and (number < _OPENING_PARAGRAPHS or re.search(_AI_WORK, paragraph)):
            return kind
    return Kind.GENERAL if "/" in path.removeprefix(".github/") else Kind.GUIDE


def is_expected(path: str, kind: Kind) -> bool:
    """Whether a file of this kind, this deep, speaks for the whole repository."""
    folder = posixpath.dirname(path)
    if kind is Kind.AGENT_ORDERS or (kind is Kind.GENERAL and "polic" in posixpath.basename(path).lower()):
        return folder in ("", ".github")
    return kind <= Kind.TEMPLATE or "/" not in folder


def is_worth_listing(folder: str) -> bool:
    """Whether to look into this folder, given that its parent was worth it."""
    parent, name = posixpath.split(folder.lower())
    return bool(re.fullmatch(f"{_GUIDE_FOLDERS}|{_INNER_FOLDERS if parent else _TOP_FOLDERS}", name))
