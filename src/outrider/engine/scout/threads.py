"""What the comments on an issue say: who took it, whether the maintainers want it, and whether it is over."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from outrider.engine.issues import Comment, Issue
from outrider.engine.scout.claims import announces_claim, is_claim
from outrider.engine.scout.refusals import Refusal, find_refusal
from outrider.engine.scout.vocabulary import Phrases, cited_numbers

__all__ = ["Thread", "WorkClaim", "is_invited", "read_thread"]

_MAX_COMMENT_CHARACTERS = 2_000
_QUOTED = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|~~[^~]*~~|\n *>[^\n]*", re.DOTALL)
# A banner is often a block quotation, so only its code and its hidden comments are dropped.
_CODE_OR_HIDDEN = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_DENIAL = re.compile(r"(?:\b(?:not|never|if|whether|once|until|unless|when|un|anyone|someone|you)|n't)\b[^.!,\n]*$")
_NO_WELCOME = re.compile(r"(?:\b(?:no|not|never)|n't)\b[^.!,;\n]*$")
_PROMISE = re.compile(r"\b(?:will|'ll|am|'m|incoming|on the way)\b(?!ing)", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|once|when|willing|happy|glad|can|could)\b|\[[ x]\]", re.IGNORECASE)
_ABOUT_THE_ISSUE = re.compile(r"\bthis (?:issue|ticket|task)\b", re.IGNORECASE)


class WorkClaim(NamedTuple):
    author: str
    sentence: str
    at: datetime | None


@dataclass(slots=True)
class Thread:
    """The state of a conversation after its last comment."""

    claim: WorkClaim | None = None
    """The last one that was not withdrawn."""
    refusal: Refusal | None = None
    """The last one that no maintainer took back."""
    opinion: Literal["confirmed", "doubted"] | None = None
    """That of the last maintainer to take a side. To ask for a pull request is to confirm."""
    settled: str = ""
    """The phrase by which a comment says that it is fixed or a duplicate, unless a later one still sees it."""
    citations: list[tuple[str, int]] = field(default_factory=list)
    """Who named which issue or pull request."""
    last_human_post: datetime | None = None
    ends_with_bot: bool = False


def read_thread(issue: Issue, body: Phrases) -> Thread:
    """Follow the conversation from the issue's own text, whose phrases are `body`, to its last comment."""
    thread = Thread(last_human_post=issue.created_at)
    if "banner" in body:
        phrases = Phrases(_CODE_OR_HIDDEN.sub("\n", issue.body), "comment")
        thread.claim = _claim_in_description(issue, phrases)
        thread.refusal = _refusal_in_description(issue, phrases)
    for comment in issue.comments:
        pattern = _CODE_OR_HIDDEN if comment.by_bot else _QUOTED
        text = pattern.sub("\n", "\n" + comment.body[:_MAX_COMMENT_CHARACTERS])
        phrases = Phrases(text, "comment")
        thread.ends_with_bot = comment.by_bot or "automated" in phrases
        if thread.ends_with_bot:
            _read_bot(thread, comment, phrases)
        else:
            thread.citations += [(comment.author, number) for number in cited_numbers(text)]
            _read_person(thread, comment, phrases)
    return thread


def is_invited(issue: Issue) -> bool:
    """Return whether a maintainer has asked for a pull request, or let someone go ahead, and none has refused since."""
    for post in reversed((issue, *issue.comments)):
        if not post.by_maintainer:
            continue
        phrases = Phrases(_QUOTED.sub("\n", "\n" + post.body), "comment")
        if _welcomes(phrases) or _affirms(phrases, "permits"):
            return True
        if find_refusal(phrases.sentences("refusal")):
            return False
    return False


def _claim_in_description(issue: Issue, phrases: Phrases) -> WorkClaim | None:
    """Maintainers and their bots edit banners into anybody's issue, and its author may promise a fix there."""
    for sentence in phrases.sentences("intent"):
        if announces_claim(sentence) and ("@" in sentence or _ABOUT_THE_ISSUE.search(sentence)):
            # The edit has no date of its own, so the claim is as recent as the issue's last change.
            return WorkClaim("its description", sentence, issue.updated_at)
        if _PROMISE.search(sentence) and not _CONDITION.search(sentence) and is_claim(sentence):
            return WorkClaim(issue.author, sentence, issue.created_at)
    return None


def _refusal_in_description(issue: Issue, phrases: Phrases) -> Refusal | None:
    sentences = phrases.sentences("refusal")
    if not issue.by_maintainer:
        sentences = [sentence for sentence in sentences if _ABOUT_THE_ISSUE.search(sentence)]
    refusal = find_refusal(sentences)
    # An author's "this is out of scope" marks the edge of the task, and does not refuse it.
    return refusal if refusal and refusal.reason != "declined" else None


def _read_bot(thread: Thread, comment: Comment, phrases: Phrases) -> None:
    if _affirms(phrases, "withdrawn"):
        thread.claim = None
    for sentence in phrases.sentences("intent"):
        if announces_claim(sentence):
            thread.claim = WorkClaim(comment.author, sentence, comment.created_at)
    refusal = find_refusal(phrases.sentences("refusal"))
    if refusal and refusal.reason != "declined":
        thread.refusal = refusal


def _read_person(thread: Thread, comment: Comment, phrases: Phrases) -> None:
    thread.last_human_post = comment.created_at or thread.last_human_post
    _follow_claim(thread, comment, phrases)
    if comment.by_maintainer:
        _follow_maintainer(thread, phrases)
    if _affirms(phrases, "settled"):
        thread.settled = phrases.found("settled")[0]
    elif _affirms(phrases, "confirms") or _affirms(phrases, "affected"):
        thread.settled = ""


def _follow_claim(thread: Thread, comment: Comment, phrases: Phrases) -> None:
    if "withdrawn" in phrases:
        if thread.claim and (comment.by_maintainer or _is_claimant(comment.author, thread.claim)):
            thread.claim = None
        return
    for sentence in phrases.sentences("intent"):
        if is_claim(sentence) or announces_claim(sentence):
            thread.claim = WorkClaim(comment.author, sentence, comment.created_at)
            return


def _is_claimant(login: str, claim: WorkClaim) -> bool:
    return login == claim.author or f"@{login}" in claim.sentence


def _follow_maintainer(thread: Thread, phrases: Phrases) -> None:
    welcomes = _welcomes(phrases)
    if "doubts" in phrases and not welcomes:
        thread.opinion = "doubted"
    elif welcomes or _affirms(phrases, "confirms"):
        thread.opinion = "confirmed"
    _follow_refusal(thread, phrases, welcomes)


def _follow_refusal(thread: Thread, phrases: Phrases, welcomes: bool) -> None:
    """An invitation ends any refusal. A confirmation ends only the view that the change is not wanted."""
    was_declined = thread.refusal is not None and thread.refusal.reason == "declined"
    if welcomes or (was_declined and _affirms(phrases, "confirms")):
        thread.refusal = None
    refusal = find_refusal(phrases.sentences("refusal"))
    # "We won't fix this, but a pull request is welcome" is an invitation.
    if refusal and not (welcomes and refusal.reason == "declined"):
        thread.refusal = refusal


def _welcomes(phrases: Phrases) -> bool:
    return "welcomes" in phrases and not all(map(_NO_WELCOME.search, phrases.before("welcomes", 30)))


def _affirms(phrases: Phrases, kind: str) -> bool:
    return kind in phrases and not all(map(_DENIAL.search, phrases.before(kind, 30)))
