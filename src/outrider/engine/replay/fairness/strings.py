"""Wording that the tests expect and that only the real change states, such as the text of a new error."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from outrider.engine.replay.fairness.changes import ChangedFile, Literal, RealChange
from outrider.engine.text import shorten, squeeze

__all__ = ["find_unstated_string"]

_PLACEHOLDER = re.compile(r"[$#]?\{[^{}]*\}|%(?:\(\w+\))?[-+#.\d]*[a-zA-Z]|\\[a-zA-Z]")
_MARKED_VALUE = re.compile(r"([^{}%\s]{2,20})(?:[$#]?\{[^{}]*\}|%[a-z])([^{}%\s]{2,20})")
_WORD = re.compile(r"[^\W\d_]+")
_TITLE = re.compile(r"\b(?:it|test|describe|context|suite|Run|specify)(?:\.\w+)?[( ]\s*[\"'`]|\b(?:name|desc\w*): ")
_MATCHES_PART = re.compile(r"match|raises|throw|reject|contain|include|regex|\bin (?:str\(|\w)", re.IGNORECASE)
_LONGEST_QUOTE = 60
_SHORTEST_FORM = 5
_MOST_COMPARED = 500


def find_unstated_string(change: RealChange, prompt: str) -> str | None:
    """Return a test's string that shares words with a new string in the source, and with nothing else in view."""
    written = [literal for file in change.sources for literal in _without_imports(file)]
    pairs = {pair for literal in written for pair in _word_runs(literal.text, 2)}
    in_sentences = {word for literal in written if " " in literal.text for word in _words(literal.text)}
    stated = set(_word_runs(prompt, 2))
    in_view = set(_words("\n".join([prompt, *(file.old for file in change.sources)])))
    for literal in _expected_strings(change):
        for pair in pairs.intersection(_word_runs(literal.text, 2)) - stated:
            if not _base_has_words(change, pair):
                return shorten(squeeze(literal.text), _LONGEST_QUOTE)
        is_one_word = literal.text.lower() in in_sentences and _MATCHES_PART.search(literal.line)
        if is_one_word and literal.text.lower() not in in_view:
            return literal.text
    return (
        _new_phrase(change, prompt, written)
        or _new_message(change, prompt)
        or _reworded_string(change, prompt)
        or _formatted_string(change, prompt)
    )


def _new_phrase(change: RealChange, prompt: str, written: Sequence[Literal]) -> str | None:
    """Three words in a row can be new, though the project has each pair of them somewhere."""
    phrases = {phrase for literal in written for phrase in _word_runs(literal.text, 3)} - set(_word_runs(prompt, 3))
    for literal in islice(_expected_strings(change), _MOST_COMPARED):
        for phrase in phrases.intersection(_word_runs(literal.text, 3)):
            if not _base_has_words(change, phrase):
                return shorten(squeeze(literal.text), _LONGEST_QUOTE)
    return None


def _base_has_words(change: RealChange, words: Sequence[str]) -> bool:
    return change.base_mentions("(?i)" + r"[\W_]{1,6}".join(words))


def _new_message(change: RealChange, prompt: str) -> str | None:
    """The tests expect a whole new message, of which the prompt has the words but not the spelling."""
    forms = []
    for form in _sentence_forms(literal for file in change.sources for literal in file.added_literals):
        longest = max(form, key=len).strip()
        if " " in longest and longest not in squeeze(prompt) and not change.base_mentions(re.escape(longest)):
            forms.append(form)
    return _expected_in_form(change, forms)


def _reworded_string(change: RealChange, prompt: str) -> str | None:
    """The source alters a message, perhaps only in its punctuation, and the tests alter what they expect with it."""
    old_forms = _sentence_forms(literal for file in change.sources for literal in file.removed_literals)
    old_expected = [literal.text for file in change.tests for literal in file.removed_literals]
    if not any(_has_form(text, form) for form in old_forms for text in old_expected[:_MOST_COMPARED]):
        return None
    new_forms = _sentence_forms(literal for file in change.sources for literal in file.added_literals)
    return _expected_in_form(change, [form for form in new_forms if not _has_form(prompt, form)])


def _formatted_string(change: RealChange, prompt: str) -> str | None:
    """The source puts a value between new marks, as in `**{title}**`, and the tests expect those marks."""
    literals = (literal for file in change.sources for literal in file.added_literals)
    forms = []
    for literal in islice(literals, _MOST_COMPARED):
        found = _MARKED_VALUE.fullmatch(literal.text)
        if found and not _has_form(prompt, found.groups()):
            opening, closing = map(re.escape, found.groups())
            if not change.base_mentions(rf"{opening}[^\n]{{1,40}}{closing}[\"'`]"):
                forms.append(list(found.groups()))
    return _expected_in_form(change, forms)


def _expected_in_form(change: RealChange, forms: Sequence[Sequence[str]]) -> str | None:
    for literal in islice(_expected_strings(change), _MOST_COMPARED):
        for line in literal.text.split("\n")[:_MOST_COMPARED]:
            if any(_has_form(line, form) for form in forms):
                return shorten(squeeze(line), _LONGEST_QUOTE)
    return None


def _sentence_forms(literals: Iterable[Literal]) -> list[list[str]]:
    """Return the fixed parts of each string that has several words."""
    forms = (_PLACEHOLDER.split(literal.text) for literal in islice(literals, _MOST_COMPARED) if " " in literal.text)
    return [form for form in forms if len("".join(form).replace(" ", "")) >= _SHORTEST_FORM]


def _has_form(text: str, form: Sequence[str]) -> bool:
    position = 0
    for part in form:
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return True


def _expected_strings(change: RealChange) -> Iterator[Literal]:
    for file in change.tests:
        for literal in _without_imports(file):
            title = _TITLE.search(literal.line)
            is_title = title and literal.line[title.end() :].lstrip("\"'`").startswith(literal.text[:20])
            if not is_title:
                yield literal


def _without_imports(file: ChangedFile) -> list[Literal]:
    import_lines = set(file.imports.split("\n"))
    return [literal for literal in file.added_literals if literal.line not in import_lines]


def _word_runs(text: str, length: int) -> Iterator[tuple[str, ...]]:
    for fragment in _PLACEHOLDER.split(text):
        words = _words(fragment)
        for start in range(len(words) - length + 1):
            run = tuple(words[start : start + length])
            if len("".join(run)) > 4:
                yield run


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
