"""Sentences by which a maintainer says that a pull request for an issue is not wanted."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from outrider.engine.scout.vocabulary import plain_words

__all__ = ["Refusal", "find_refusal"]

_PULLS = r"(?:prs?|pull[ -]requests?|merge requests?|patch(?:es)?|contributions?)\b"
_AI = (
    r"(?:ai|llms?|(?:(?:ai|llm|coding|automated) )?(?:agents?|bots?)|(?:ai|llm) (?:tools?|assistants?)"
    r"|copilot|claude|chatgpt|codex)\b"
)
_WHOSE = (
    r"(?:(?:any|an?|more|further|other|additional|external|outside|community|public|unsolicited|automated|code|or"
    rf"|\w+-\w+|{_AI}(?: \w+ed| written)?) ){{0,4}}"
)
_STAFF = r"(?:team(?: members?)?|maintainers?|staff|core dev\w+|employees)\b"
_TEAM = r"(?:(?:some(?:one|body)|members?) (?:on|from|in|of) )?(?:(?:the|a|our|one of the) )?(?:\w+ )?" + _STAFF
_PEOPLE = r"(?:an? )?(?:humans?|people|newcomers?|beginners?|students?|interns?|(?:new|first[- ]time) contributors?)\b"
_HUMANS = r"(?:an? )?(?:humans?|person)\b"
_OUTSIDERS = r"(?:outsiders|(?:external|outside|community) contribut\w+|the community)"
_THIS = r"(?:this(?: one| issue| ticket| task)?|it|these(?: issues)?)\b"
# What may follow a whole refusal. "We won't accept a PR without tests" refuses only some.
_IN_FULL = (
    rf"(?= *(?:$|[.!,;:(—–-]|(?:for|on|to|in|with|against|to (?:fix|address|implement)) (?:{_THIS}|now)"
    r"|(?:here|at this|at the moment|right now|yet|until|before|unless|from|because|since|please|thanks)\b))"
)
_SEND = r"(?:(?:bother )?(?:open|send|submit|creat|fil|rais|mak|writ)\w* (?:us )?|(?:spend|wast)\w* (?:\w+ ){1,2}on )"
_IMPERATIVE = r"(?:^|please,? |[,:;—-] |\b(?:so|but|and) )"

_NO_OUTSIDERS = (
    # We are not accepting pull requests for this issue.
    r"(?:\bnot|n't|\bno longer|\bcannot) "
    r"(?:(?:be|to|currently|really|going|planning|able|want|wish|like|interested in) ){0,4}"
    rf"(?:accept|tak|receiv|welcom|look\w* for|seek|want|need|review|merg|consider)\w* {_WHOSE}{_PULLS}{_IN_FULL}",
    rf"(?:\bnot|n't) (?:interested in|looking for|seeking) {_WHOSE}(?:{_PULLS}|help|contributors){_IN_FULL}",
    rf"(?:\bnot|n't) something (?:that )?(?:we|i)\S* (?:\w+ ){{0,3}}{_WHOSE}{_PULLS} for",
    # Please don't open a PR for this.
    rf"\b(?:rather|prefer|ask|asking)(?: that)? \w+ (?:did not|didn't|do not|don't|not(?: to)?) "
    rf"{_SEND}{_WHOSE}{_PULLS}{_IN_FULL}",
    rf"\b(?:nobody|no one) (?:should )?(?:opens?|sends?|submits?) {_WHOSE}{_PULLS} for {_THIS}",
    rf"(?:{_IMPERATIVE}(?:do not|don't|stop|avoid)|\bno (?:need|point)(?: to| for| in)?"
    r"|\brefrain from|\bhold off(?: on| with)?) "
    rf"(?:{_SEND})?{_WHOSE}(?:{_PULLS}|fix(?:es)?(?= for)){_IN_FULL}",
    r"(?:^|please,? |[:;] |\bso )(?:do not|don't|let's not|refrain from|hold off(?: on)?) (?:start )?"
    rf"(?:(?:work(?:ing)? )?on|pick(?: up)?|implement(?:ing)?|attempt|tackle|claim) {_THIS}(?: up)?{_IN_FULL}",
    # No PRs, please.
    rf"{_IMPERATIVE}no {_WHOSE}(?:(?:prs|pull requests|contributions)"
    rf"(?= *(?:$|[.!,]|(?:for|on) {_THIS}(?! yet| so far)))"
    rf"|{_PULLS},? (?:please|(?:is |are )?(?:needed|necessary|wanted|accepted)))",
    # Any PR for this will be closed.
    rf"{_IMPERATIVE}(?:all )?{_WHOSE}{_PULLS}(?: (?:for|on|against|\w+ing) {_THIS})? "
    r"(?:will be (?:closed|rejected|declined|ignored)"
    r"|(?:will not|won't|would not|wouldn't) be (?:accept|merg|review|consider)ed"
    r"|(?:are not|aren't|is not|isn't) (?:being )?(?:accepted|wanted|welcome|needed))(?! (?:without|upstream|if)\b)",
    # This issue is not open for contribution.
    r"(?:\bnot|n't) (?:yet |currently )?(?:open|available|suitable|ready|meant|intended|up|a good (?:fit|candidate))"
    rf" (?:for|to) (?:{_WHOSE}(?:{_PULLS}|contributors?)|grabs|the community|outsiders|(?:an? )?{_AI}{_IN_FULL})",
    # This is reserved for the core team.
    rf"(?:\b(?:reserved|earmarked|(?:keep|sav|reserv|leav)\w* {_THIS}(?: open)?) for|\bleave {_THIS} (?:to|for))"
    rf" (?:{_TEAM}|{_PEOPLE}|us\b|gsoc|outreachy|(?:the |our |an? )?(?:mentor|intern|workshop|sprint|hackathon))",
    rf"(?:^|\b{_THIS} is )(?:for )?(?:{_TEAM}|internal|humans?)[ -]only(?: issue| task)?{_IN_FULL}",
    rf"\bthis is an? (?:internal|{_STAFF}[ -]only) (?:task|ticket){_IN_FULL}",
    # We will handle this internally.
    rf"(?:\bwill|'ll|\bwant to|\bgoing to|\bprefer to|\brather|\bneed to|\bare|'re) "
    rf"(?:handl|fix|do|implement|address|tackl|tak\w+ care of|tak|work\w* on)\w* {_THIS}"
    r" (?:internally|ourselves|in[- ]house)",
    rf"\b{_THIS}(?: is|'s| will be| must be| should be| has to be| needs to be)(?: being| best)? "
    rf"(?:done|handled|fixed|implemented|worked on) by {_TEAM}",
    r"\b(?:being|will be) (?:handled|worked on|fixed|addressed) (?:internally|in[- ]house)",
    rf"\bonly {_TEAM} (?:can|may|should) (?:do|fix|work on|take) {_THIS}",
    rf"(?:\bnot|n't|\bcannot) (?:be (?:done|fixed|handled|worked on) by|something) (?:an? )?{_OUTSIDERS}",
    # Please do not point an agent at this.
    rf"{_IMPERATIVE}(?:do not|don't) (?:use|point|send|let|have|ask|run|throw) (?:an? |your )?{_AI}(?: or {_AI})?"
    rf" (?:for|on|at|(?:to )?(?:fix|solve|work on)) {_THIS}{_IN_FULL}",
    rf"{_IMPERATIVE}no {_AI}(?: or {_AI})?,? (?:please|(?:on|for) this (?:one|issue))",
    rf"\b{_AI}[,:]? (?:please )?(?:should not|shouldn't|must not|may not|do not|don't)"
    rf" (?:work on|pick(?: up)?|take|attempt|touch) this(?: one| issue)?(?: up)?{_IN_FULL}",
    rf"(?:\b{_THIS}(?: is|'s) |^)not (?:one )?for (?:(?:an? )?{_AI}|{_OUTSIDERS}){_IN_FULL}",
    rf"(?:\bnot|n't) want (?:an? |any )?(?:{_AI}|{_OUTSIDERS}|anyone(?: else)?)"
    rf" (?:to )?(?:work\w* on|fix\w*|touch\w*|on|near|pick\w* up) {_THIS}",
    rf"\b{_AI}[,:]? (?:please |should )?(?:skip|stay away from|keep (?:off|away from)|leave) this(?: one| issue)?"
    rf"(?: alone)?{_IN_FULL}",
    rf"\b{_THIS}(?: is|'s) (?:off[- ]limits|closed) (?:for|to) (?:{_AI}|{_OUTSIDERS}|{_WHOSE}{_PULLS})",
    # This one is for a human.
    rf"\bthis(?: one| issue| task)?(?: is|'s) (?:one |a (?:task|job) |meant |only |strictly )?for (?:{_TEAM}|{_HUMANS})"
    rf"(?: only| to (?:do|fix|handle))?{_IN_FULL}",
    rf"\b(?:want|like|prefer|need) {_HUMANS} to (?:do|fix|write|take|work on|handle) {_THIS}",
    # Let us agree on the design before anyone works on this.
    r"\b(?:decide|agree|decision|consensus|design|discuss|wait)\w*\b.{0,60}"
    r" before (?:any(?:one|body)|some(?:one|body)|we)"
    rf" (?:can )?(?:(?:starts? )?(?:work\w* on|implement\w*) {_THIS}|(?:opens?|sends?|accepts?) {_WHOSE}{_PULLS})",
    rf"{_IMPERATIVE}(?:wait|hold off)\b.{{0,60}} before (?:{_SEND}{_WHOSE}{_PULLS}|starting|working on|implementing)",
    rf"{_IMPERATIVE}hold off(?: on (?:{_THIS}|starting))? (?:until|for now)",
)
_UNWANTED = (
    r"(?:out of|outside(?: of)?|beyond|not in|not within) (?:the |our )?scope"
    r"(?! (?:of|for) (?:this|that|the) (?:pr|pull|issue|bug|change)\b)",
    r"not planned|not going to happen|not on (?:the|our) roadmap|(?:a )?won'?t ?fix(?= *(?:$|[.!,;:(]|for))",
    r"not something (?:that )?we(?: want| plan| will| intend|'ll|'re going)",
    r"(?:by design|work(?:s|ing) as (?:intended|designed)|(?:the )?intended behaviou?r|not a bug)"
    r"(?= *(?:$|[.!,;:(]|and|so))(?!.*\b(?:but|rather|feature|enhancement|document|docs))",
)
_DECLINED = (
    # Fixing this is out of scope.
    rf"\bthis(?: one| issue| feature| request| change)?(?: is| falls| would be| remains)?"
    rf"(?: (?:really|currently|simply|just|definitely|unfortunately))? (?:{'|'.join(_UNWANTED)})",
    r"^(?:sorry,? (?:but )?)?(?:it's |it is |it |that's |marking(?: this)? as )?"
    rf"(?:{'|'.join(_UNWANTED)})(?! of (?!(?:the|this) project)|, but)",
    r"\bi(?:'m| am) not going to (?:fix|change|add|support) this\b.*\b(?:intended|intentional|by design|on purpose)",
    r"\b(?:we|i) (?:don't|do not) want (?:this (?:feature|change|in)\b"
    r"|to (?:add|support) this(?:\W*$| to the| in the))",
    r"\bdecided against (?:this|it)\W*$|\bthis (?:won't|will not) be (?:fixed|implemented|added|supported|changed)\W*$",
    # We have no plans to support this.
    r"\bwe(?: won't| will not|(?:'re| are) not (?:going|planning) to| aren't (?:going|planning) to"
    r"| (?:don't|do not) (?:plan|intend|want) to| have no (?:plans to|intention of)"
    r"| (?:don't|do not) have (?:any )?plans to"
    r"|(?: have|'ve)? decided (?:not to|against))"
    r" (?:be )?(?:fix|implement|add|support|chang|pursu|do)\w* (?:this|it)(?: one| issue| feature| behaviou?r)?"
    r"(?= *(?:$|[.!,;:(]|because|since|as\b))",
)
_NO_OUTSIDERS_PATTERN = re.compile("|".join(_NO_OUTSIDERS))
_DECLINED_PATTERN = re.compile("|".join(_DECLINED))
_HEDGE = re.compile(
    r"\b(?:if|whether|unless|maybe|perhaps|not sure|not saying|not that|(?:don't|do not) (?:think|mean))\b"
)
_FOR_NOW = re.compile(r"\b(?:until|before|yet|unless|not ready|isn't ready|hold off|unsolicited)\b")


class Refusal(NamedTuple):
    reason: Literal["maintainer-only", "needs-decision", "declined"]
    """Outsiders' work is refused; it is refused until something is agreed; or the change itself is not wanted."""
    sentence: str


def find_refusal(sentences: Iterable[str]) -> Refusal | None:
    """Return the firmest refusal among these sentences."""
    declined = None
    for sentence in sentences:
        words = plain_words(sentence)
        if _asserts(_NO_OUTSIDERS_PATTERN, words):
            return Refusal("needs-decision" if _FOR_NOW.search(words) else "maintainer-only", sentence)
        if declined is None and _asserts(_DECLINED_PATTERN, words):
            declined = Refusal("declined", sentence)
    return declined


def _asserts(pattern: re.Pattern[str], words: str) -> bool:
    """A question or a hedge is no refusal, but "If you are an agent, don't send a PR" is one."""
    found = pattern.search(words)
    if found is None or words.endswith("?"):
        return False
    clause = words[: found.start() + 1].rpartition(",")[2]
    return not _HEDGE.search(clause if pattern is _NO_OUTSIDERS_PATTERN else words[: found.start()])
