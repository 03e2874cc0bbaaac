"""Prompts that say how to change the code, and not only what it should do."""

import re
from collections.abc import Sequence

from outrider.engine.replay.fairness.changes import RealChange, names_in
from outrider.engine.replay.fairness.interface import NewName
from outrider.engine.text import shorten, squeeze
from outrider.engine.toolchain.file_names import name_set

__all__ = ["find_giveaway"]

_SHORTEST_LINE = 12
_LONGEST_QUOTE = 60
_SENTENCE_END = re.compile(r"(?<=[\w)`'\"][.!?;])\s+|\n\s*\n|\n\s*[-*] ")
_QUOTED_CODE = re.compile(r"`+([^`]+)`+")
_CODE_WORD = re.compile(r"\w*(?:[a-z0-9]_[a-zA-Z]|[a-z][A-Z]|[A-Z]_[A-Z])\w*|\b_\w+|\w+(?=\()|(?<=\w\.)[A-Za-z_]\w{2,}")
_SUBJECT_TAG = re.compile(r"\A(?:\[[^\]]*\] *|[\w()!-]+: +)")
_FAULT = re.compile(r"\b(?:previously|because|used to|raised|returned|caus(?:ed|ing)|silently)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r", so |[:,] ")
_THIS_CHANGE = re.compile(r"\b[Tt]his (?:fix|patch)\b|\b[Tt]he fix\b|^The correct\b|\bis done (?:in|by)\b")
_MEMBER = re.compile(r"\b[A-Za-z_]\w++\.[A-Za-z_]\w{2,}+")
_NOT_ABOUT_SOURCE = re.compile(r"\b(?:tests?|docs|documentation|changelog|news|readme)\b", re.IGNORECASE)
_SYMBOL = re.compile(r"[^\w'\"./:-]")
_FEWEST_SYMBOLS = 2
_USES = re.compile(
    r"\b(?:us(?:e|es|ing)|replac\w+|switch\w*|call(?:s|ing)?|wrap\w*|instead|rather|via|by \w+ing|swap\w*)\b", re.I
)
_ADDS = re.compile(r"\b(?:chang\w+|add(?:s|ed|ing)?|pass(?:es|ing)?|guard\w*|check\w*|introduc\w+)\b", re.I)
# "The fix is to sort first." "Solve this by sorting first." "So just sort first."
_ANNOUNCES_FIX = re.compile(
    r"\b(?:the|a|one|my|this) (?:\w+ )?(?:fix|solution|cure) (?:here )?(?:is|was|would be) (?:to|simple|just)\b"
    r"|\b(?:fix|solv|resolv|address|avoid)\w* (?:(?:this|it|that) )(?:\w+ )?by \w+ing\b|\b(?:fixed|solved) by \w+ing\b"
    r"|^(?:so|we can|instead),? (?:just|simply) |^(?:just|simply) |^(?:suggested|proposed|possible) fix:|^(?-i:Fix:)",
    re.IGNORECASE,
)
# A commit message gives its remedy as an order: "Compare the last part, not the first."
_ORDER_VERBS = name_set("""
    accept add anchor append apply bind build cache calculate call cast catch change check clamp clear coerce collect
    compare compute convert copy correct defer delegate derive drop emit escape extend fall filter forward guard hoist
    ignore initialise initialize insert iterate keep left-pad limit look make match move normalise normalize only pad
    pass prefer propagate read record remove rename replace reset restrict return reuse rewrite right-pad route run
    scan set short-circuit skip sort special-case split stop store strip switch thread track treat update use validate
    walk wrap
""")
_FIRST_VERB = re.compile(r"(?:[-*] |\d\. )?(?:(?:now|instead|so|also|then),? )?(?:we )?(?:now )?([\w-]+) ")
_REPLACES = re.compile(r"\b(?:instead|up ?front|look(?:ahead|behind)|regexp?|loop|helper|variable)\b", re.IGNORECASE)
_TOKEN = r"[`'\"]?([^\s`'\",]+)[`'\"]?"
_NEW_FOR_OLD = re.compile(rf"{_TOKEN},? (?:instead of|rather than|in place of|not) {_TOKEN}", re.IGNORECASE)
_OLD_TO_NEW = re.compile(rf"\b(?:replac|chang|switch|swap)\w* (?:from )?{_TOKEN} (?:with|to|by|for) {_TOKEN}", re.I)


def find_giveaway(change: RealChange, prompt: str, interface: Sequence[NewName], *, is_issue: bool) -> str | None:
    """Return the words of the prompt that hold the fix."""
    found = (
        _quoted_line(change, prompt)
        or _quoted_fragment(change, prompt)
        or _stated_swap(change, prompt)
        or _stated_means(change, prompt, interface)
    )
    # An issue's orders are steps to reproduce it, and a new feature's are its specification.
    is_feature = any(each.declaration != each.name for each in interface)
    if not found and not is_issue and not is_feature:
        found = _described_remedy(change, prompt)
    return found and f'"{shorten(squeeze(found), _LONGEST_QUOTE)}"'


def _quoted_line(change: RealChange, prompt: str) -> str | None:
    """The prompt holds a new line of the source, which is no signature and which the tests do not hold."""
    packed_prompt = _packed(prompt)
    tests = _packed("".join(file.new for file in change.tests))
    for file in change.sources:
        old = _packed(file.old)
        for line in file.added_lines:
            packed = _packed(line).removeprefix("return").rstrip(";:{,")
            is_statement = len(packed) >= _SHORTEST_LINE or (_packed(line) in packed_prompt and len(packed) > 2)
            is_code = re.search(r"[=(\[+*/<>-]", packed) and not re.match(r"(?:def|func|fn|function|class) ", line)
            if is_statement and is_code and packed in packed_prompt and packed not in old and packed not in tests:
                return line
    return None


def _quoted_fragment(change: RealChange, prompt: str) -> str | None:
    """The prompt holds a new piece of punctuation, as of a regular expression."""
    added = "\n".join(line for file in change.sources for line in file.added_lines)
    known = "\n".join([*(file.old for file in change.sources), *(file.new for file in change.tests)])
    words = prompt.replace("...", " ").replace("()", " ").split()
    for word in dict.fromkeys(word.strip("`,.") for word in words):
        if len(_SYMBOL.findall(word)) >= _FEWEST_SYMBOLS and word in added and word not in known:
            return word
    return None


def _stated_swap(change: RealChange, prompt: str) -> str | None:
    """The prompt says "X instead of Y", and the change does take Y out and put X in."""
    added = "\n".join(line for file in change.sources for line in file.added_lines)
    removed = "\n".join(line for file in change.sources for line in file.removed_lines)
    swaps = [(found[0], found[1], found[2]) for found in _NEW_FOR_OLD.finditer(prompt)]
    swaps += [(found[0], found[2], found[1]) for found in _OLD_TO_NEW.finditer(prompt)]
    for words, new, old in swaps:
        new, old = (token.rstrip(".").removesuffix("()") for token in (new, old))
        is_swapped = _count(new, added) > _count(new, removed) and _count(old, removed) > _count(old, added)
        # A value that the tests expect is what the code should do, and not how.
        if is_swapped and new not in change.added_test_names:
            return words
    return None


def _stated_means(change: RealChange, prompt: str, interface: Sequence[NewName]) -> str | None:
    """A sentence says what to do with a name of the source that no caller or test needs."""
    public = names_in(" ".join(f"{each.declaration} {' '.join(each.owners)}" for each in interface))
    tested = {name for file in change.tests for name in names_in(file.new)}
    internal: set[str] = set()
    brought_in: set[str] = set()
    for file in change.sources:
        internal |= names_in(file.new) - public - tested
        brought_in |= (names_in(file.added_code) & internal) - names_in("\n".join(file.removed_lines))

    subject, _, body = prompt.partition("\n")
    # In "use env.concat", the new code need only call the member, which the old code may have called too.
    members = {member.partition(".")[2] for member in _MEMBER.findall(subject)} - change.added_test_names
    called = {name for file in change.sources for name in names_in(file.added_code)}
    if _USES.search(subject) and (brought_in & _code_in(subject) or members & called):
        return subject
    if _is_order(_SUBJECT_TAG.sub("", subject)) and _handles_old_name(change, _code_in(subject)):
        return subject
    # A message that traces the fault to the internals goes on to give its remedy in those terms.
    has_diagnosis = False
    for sentence in map(squeeze, _SENTENCE_END.split(body)):
        code = _code_in(sentence)
        if _ANNOUNCES_FIX.search(sentence):
            return sentence
        if (_USES.search(sentence) or _ADDS.search(sentence)) and not brought_in.isdisjoint(code):
            return sentence
        has_diagnosis = has_diagnosis or not internal.isdisjoint(code) or _names_inner_member(change, sentence)
        is_order = _is_order(sentence) and not _NOT_ABOUT_SOURCE.search(sentence)
        if is_order and (has_diagnosis or _REPLACES.search(sentence)):
            return sentence
    return None


def _described_remedy(change: RealChange, message: str) -> str | None:
    """A fix's commit message is written afterwards. It explains the fault, and then what was done about it."""
    old_names = {name for file in change.sources for name in names_in(file.old)}
    new_names = {name for file in change.sources for name in names_in(file.added_code)} - old_names
    has_explained = False
    for sentence in map(squeeze, _SENTENCE_END.split(message.partition("\n")[2].strip())):
        code = _code_in(sentence)
        if not code.isdisjoint(new_names - change.added_test_names):
            return sentence
        if has_explained and not _NOT_ABOUT_SOURCE.search(sentence) and _is_remedy(sentence):
            return sentence
        has_explained = has_explained or not code.isdisjoint(old_names) or bool(_FAULT.search(sentence))
    return None


def _is_order(sentence: str) -> bool:
    found = _FIRST_VERB.match(sentence.lower())
    return found is not None and found[1] in _ORDER_VERBS


def _is_remedy(sentence: str) -> bool:
    clauses = _CLAUSE_END.split(sentence)
    is_order = any(map(_is_order, clauses))
    return is_order or bool(_THIS_CHANGE.search(sentence) or (" now " in sentence and _REPLACES.search(sentence)))


def _handles_old_name(change: RealChange, names: set[str]) -> bool:
    """The new code sets or compares one of these names, which the tests' new lines never use."""
    for name in names - change.added_test_names:
        use = re.compile(rf"(?i)\b{re.escape(name)} [!=]?= |[!=]= {re.escape(name)}\b")
        if any(use.search(file.added_code) for file in change.sources):
            return True
    return False


def _names_inner_member(change: RealChange, sentence: str) -> bool:
    """It names something like `utils.basename`, which the new code uses and no changed test does."""
    for member in _MEMBER.findall(sentence):
        is_used = any(member in file.added_code for file in change.sources)
        if is_used and not any(member in file.new for file in change.tests):
            return True
    return False


def _code_in(sentence: str) -> set[str]:
    return {*_CODE_WORD.findall(sentence), *names_in(" ".join(_QUOTED_CODE.findall(sentence)))}


def _count(token: str, text: str) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(token)}(?!\w)", text)) if token else 0


def _packed(text: str) -> str:
    return "".join(text.split())
