"""What the comments on an issue say: who took it, who confirmed it, and whether it is over."""

import re
from datetime import datetime
from itertools import chain

from outrider.engine.issues import Comment, Issue
from outrider.engine.records import Record
from outrider.engine.scout.vocabulary import Phrases, cited_numbers

__all__ = ["Claim", "Thread", "read_thread"]

_MAX_COMMENT_CHARACTERS = 2_000
_QUOTED = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|\n *>[^\n]*", re.DOTALL)
_DENIAL = re.compile(r"(?:\b(?:not|never|if|whether|once|until|unless|when|un|anyone|someone|you)|n't)\b[^.!,\n]*$")

_IT = r"(?:th(?:is|at)|it|the (?:issue|bug|task|feature|fix|problem|implementation))\b"
_A_FIX = r"(?:(?:an?|the|my) )?(?:\w+ )?(?:pr|pull request|fix|patch)\b"
_ADVERBS = r"(?: (?:also|just|already|currently|now|still|really|actively|gladly|please|go ahead and|try (?:to|and)))*"
_WILLING = (
    r"\b(?:i|we)(?:'ll| will| can| could|(?:'d| would| want)(?: like| love)? to| plan to)",
    r"\b(?:(?:can|could|may) i|let me|(?:happy|glad|like|love|ready|planning|going) to)",
    r"^will",
)
_DO_THE_WORK = (
    rf"(?:work on|contribute(?: to)?) (?:{_IT}|{_A_FIX}|\w+ing\b|\w+\W*$)",
    rf"(?:take(?: on| up| over| care of)?|pick(?: up)?|tackle|handle|grab|fix|implement|solve|resolve) {_IT}"
    r"(?! (?:back|as|that|to|from|into|by|locally|you)\b)",
    rf"(?:open|submit|send|create|raise|prepare|make|push|draft|put (?:up|together)) {_A_FIX}",
    rf"take a (?:stab|shot|crack|swing)|have a go|give {_IT} a (?:shot|go)|be assigned|claim (?:this|it)\b",
)
_CLAIMS = (
    rf"(?:{'|'.join(_WILLING)}){_ADVERBS} (?:{'|'.join(_DO_THE_WORK)})",
    rf"(?:\b(?:i|we)(?:'m|m| am|'re| are|(?:'ve| have)? (?:been|started))|^(?:started)?){_ADVERBS} ?"
    rf"(?:(?:working on|taking|picking(?: up)?|tackling|claiming|fixing|implementing) (?:{_IT}|{_A_FIX})|on it\b)",
    rf"\binterested in (?:working on|taking|fixing|tackling|resolving|solving|implementing) {_IT}",
    rf"(?:\b(?:i|we)(?:'ve| have)?|^|\band){_ADVERBS} ?"
    rf"(?:(?:opened|submitted|created|raised|sent|made|issued|put (?:up|out)) {_A_FIX}|addressed {_IT}.{{0,12}}\bpr\b)",
    rf"\bassign(?:ed)? (?:{_IT}(?: issue| one| task)? )?(?:to )?me\b",
    r"^(?:/(?:assign|claim|take|attempt)\b|@\w*bot claim|\.?take$|dibs\b)",
)
# Trying the alternatives only where a word starts makes the search several times faster.
_CLAIM = re.compile(rf"(?:^|\b(?=\w))(?:{'|'.join(_CLAIMS)})")
_NOT_A_CLAIM = re.compile(
    r"\b(?:are you|you still|anyone|anybody|someone|nobody|no one|not|never)\b[^,]*$"
    r"|\b(?:you|they)(?:'d| would|'re| are)? $"
)
_SENTENCE_END = re.compile(r" (?<=[.!?] )")


class Claim(Record, frozen=True):
    author: str
    sentence: str
    at: datetime | None
    cited: tuple[int, ...]
    """The numbers in the sentence, which may be pull requests."""


class Thread(Record, frozen=True):
    claim: Claim | None = None
    """The last one that was not withdrawn."""
    confirmed: bool = False
    """By a maintainer, who reproduced it or asked for a pull request."""
    doubted: bool = False
    """By the last maintainer to take a side."""
    others_affected: int = 0
    settled: str = ""
    """The phrase by which a comment says that it is fixed or a duplicate, unless a later one still sees it."""
    citations: tuple[tuple[str, int], ...] = ()
    """Who named which issue or pull request."""


_SILENCE = Thread()


def read_thread(issue: Issue) -> Thread:
    if not issue.comments:
        return _SILENCE
    claim, verdict, settled, affected = None, "", "", set[str]()
    citations: list[tuple[str, int]] = []
    for comment in issue.comments:
        if comment.by_bot:
            continue
        text = _QUOTED.sub("\n", "\n" + comment.body[:_MAX_COMMENT_CHARACTERS])
        phrases = Phrases(text, "comment")
        citations += ((comment.author, number) for number in cited_numbers(text))
        if claim and "withdrawn" in phrases and (comment.author == claim.author or comment.by_maintainer):
            claim = None
        elif "intent" in phrases and "withdrawn" not in phrases:
            claim = _find_claim(comment, phrases.lines("intent")) or claim
        confirms = _affirms(phrases, "confirms")
        if comment.by_maintainer and (confirms or "welcomes" in phrases or "doubts" in phrases):
            verdict = "doubted" if "doubts" in phrases else "confirmed"
        if _affirms(phrases, "settled"):
            settled = phrases.found("settled")[0]
        elif confirms or _affirms(phrases, "affected"):
            affected |= set() if comment.by_maintainer else {comment.author}
            settled = ""
    others = len(affected - {issue.author})
    return Thread(claim, verdict == "confirmed", verdict == "doubted", others, settled, tuple(citations))


def _affirms(phrases: Phrases, kind: str) -> bool:
    return kind in phrases and any(not _DENIAL.search(lead) for lead in phrases.before(kind, 30))


def _find_claim(comment: Comment, lines: list[str]) -> Claim | None:
    for sentence in chain.from_iterable(map(_SENTENCE_END.split, lines)):
        plain = sentence.strip(" \r*_-").lower().replace("’", "'")
        found = _CLAIM.search(plain)
        if found and not _NOT_A_CLAIM.search(plain[max(0, found.start() - 30) : found.start()]):
            return Claim(comment.author, sentence, comment.created_at, tuple(cited_numbers(sentence)))
    return None
