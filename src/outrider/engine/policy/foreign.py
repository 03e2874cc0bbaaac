"""Rules in other languages. The commonest wordings of a ban are read, and any other rule on AI work is `unclear`."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import islice

from outrider.engine.policy.markup import Passage
from outrider.engine.policy.places import Kind
from outrider.engine.policy.sentences import Sentence
from outrider.engine.policy.typography import plain_spelling
from outrider.engine.policy.verdict import Evidence, PolicyVerdict
from outrider.engine.policy.vocabulary import ENGLISH_WORDS, FOREIGN_WORDS

__all__ = ["has_no_english", "read_other_languages"]

# In French, Portuguese and Italian "ai" and "ia" are words, so the short names count only in capitals.
_AI = re.compile(
    r"(?<![A-Za-z])(?:AI|AIGC|LLMs?|IAs?|KI|GenAI)(?![A-Za-z])|\b(?:ИИ|ШІ|БЯМ)\b"
    r"|(?i:chatgpt|copilot|claude|vibe.?cod|k[üu]nstliche\w* intelligenz|sprachmodell|intelig[eê]ncia artificial"
    r"|intelligence artificielle|intelligenza artificiale|mod[eè]l[eo]s? de l[aei]ng|sztuczn\w+ inteligenc|yapay zek"
    r"|нейросет|нейронн\w+ сет|искусственн\w+ интеллект|языков\w+ модел|штучн\w+ інтелект)"
    r"|人工智[能慧]|大[语語]言模型|大模型|人工知能|言語モデル|인공지능"
)
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\u9fff\uac00-\ud7af]")
_ADDRESS = re.compile(r"\bhttps?://\S+|\.com\b")
_LATIN_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH_WORDS = frozenset(ENGLISH_WORDS.split())
_FOREIGN_WORDS = frozenset(FOREIGN_WORDS.split())
_RULINGS = {"refusal", "duty", "permission"}
_MOST_RULES = 200
_MOST_QUOTES = 3


def read_other_languages(path: str, passages: list[Passage], kind: Kind, *, named: Kind) -> PolicyVerdict:
    """The verdict on the sentences that are not in English. `named` is what the file's name alone says that it is."""
    rules = list(islice(_rules_on_ai(passages, kind), _MOST_RULES))
    if bans := _plain_bans(rules):
        return PolicyVerdict("banned", allowed=False, evidence=_quotes(path, bans, "ban"))
    unread = [sentence for sentence, _ in rules]
    is_at_the_top = "/" not in path.removeprefix(".github/")
    if not unread and named is Kind.POLICY and is_at_the_top:
        unread = _foreign_opening(passages)
    if not unread:
        return PolicyVerdict()
    return PolicyVerdict("unclear", evidence=_quotes(path, unread, "unread"))


def _plain_bans(rules: list[tuple[Sentence, set[str]]]) -> list[Sentence]:
    """A text that also permits AI or sets a duty for it draws a line, and a person must read where."""
    if any(_softens(parts) for _, parts in rules):
        return []
    return [sentence for sentence, parts in rules if _is_ban(parts)]


def _foreign_opening(passages: list[Passage]) -> list[Sentence]:
    """The first sentence of a document, if the document is not in English."""
    opening = [sentence for passage in passages[:10] for sentence in passage.sentences]
    return opening[:1] if _is_foreign(" ".join(sentence.text for sentence in opening)) else []


def has_no_english(text: str) -> bool:
    """Whether a sentence is wholly in another language, so that the reader of English can only misread it."""
    if text.isascii():
        return False
    return _ENGLISH_WORDS.isdisjoint(_LATIN_WORD.findall(plain_spelling(text).lower())) and _is_foreign(text)


def _rules_on_ai(passages: list[Passage], kind: Kind) -> Iterator[tuple[Sentence, set[str]]]:
    """Each sentence that speaks of AI and of contributions, with the parts of a rule that it has."""
    for passage in passages:
        is_under_ai = _is_under_ai_heading(passage, kind)
        if not (is_under_ai or _AI.search(passage.source)) or passage.source.startswith("|"):
            continue
        for sentence in passage.sentences:
            if not _is_foreign(sentence.text):
                continue
            parts = _parts(sentence.text)
            if _is_rule(parts, passage, kind) or (is_under_ai and parts & _RULINGS):
                yield sentence, parts


def _is_under_ai_heading(passage: Passage, kind: Kind) -> bool:
    if kind > Kind.TEMPLATE or not passage.headings:
        return False
    title = passage.headings[-1].source[:200]
    return _AI.search(title) is not None and not (_is_foreign(title) and "product" in _parts(title))


def _addresses_contributors(passage: Passage, kind: Kind) -> bool:
    if kind <= Kind.TEMPLATE:
        return True
    headings = passage.headings if kind is Kind.GENERAL else ()
    return any("contribution" in _parts(heading.source[:200]) for heading in headings)


def _is_rule(parts: set[str], passage: Passage, kind: Kind) -> bool:
    if "ai" not in parts:
        return False
    if _addresses_contributors(passage, kind):
        return bool(parts & {"ai_work", "contribution", "refusal"}) and ("product" not in parts or "ai_work" in parts)
    return {"ai_work", "contribution"} <= parts and bool(parts & _RULINGS)


def _is_ban(parts: set[str]) -> bool:
    is_about_patches = bool(parts & {"contribution", "code"})
    return {"ai_work", "refusal"} <= parts and is_about_patches and not parts & {"qualifier", "prose", "product"}


def _softens(parts: set[str]) -> bool:
    if "qualifier" in parts:
        return True
    return "refusal" not in parts and bool(parts & {"permission", "duty"})


def _is_foreign(text: str) -> bool:
    text = _ADDRESS.sub("", plain_spelling(text))
    words = _LATIN_WORD.findall(text.lower())
    english = sum(word in _ENGLISH_WORDS for word in words)
    if len(_OTHER_SCRIPT.findall(text)) > 2 * english + 1:
        return True
    if english * 5 > len(words):
        return False
    has_accents = not "".join(words).isascii()
    return len(words) >= 3 and (has_accents or not _FOREIGN_WORDS.isdisjoint(words))


def _parts(text: str) -> set[str]:
    """The parts of a rule that a text has, by `foreign.toml`."""
    marked = _AI.sub("§", unicodedata.normalize("NFKC", text)).lower().replace("’", "'")
    parts = {part for part, pattern in _patterns().items() if pattern.search(marked)}
    return parts | {"ai"} if "§" in marked else parts


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    import tomllib  # Few documents need it.

    table = tomllib.loads(files(__package__).joinpath("foreign.toml").read_text(encoding="utf-8"))
    return {part: re.compile("|".join(by_language.values())) for part, by_language in table.items()}


def _quotes(path: str, sentences: list[Sentence], topic: str) -> tuple[Evidence, ...]:
    return tuple(Evidence(path, sentence.line, sentence.text, (topic,)) for sentence in sentences[:_MOST_QUOTES])
