"""Reading what a guide says about pull requests at all: that it takes none, or only for certain issues."""

import re
from collections.abc import Iterator
from itertools import islice

from outrider.engine.policy.markup import Passage
from outrider.engine.policy.places import Kind
from outrider.engine.policy.typography import plain_spelling
from outrider.engine.policy.verdict import Evidence, PullRequestRule

__all__ = ["read_pull_request_rules"]

_MOST_RULES = 6
_MOST_PASSAGES = 500
_MOST_SENTENCES = 30
"""Of one passage. No real guide comes near these, and they bound the cost of a hostile one."""
_CUE = re.compile(r"pull.request|merge.request|\b[pm]rs?\b|contribut|patch|assign|label|\bcode from|\bissues?\b")
_RULING_CUE = re.compile(
    r"\bno|n.{0,3}t\b|never|only|must|close|before|wait|requir|need"
    r"|unable|stop|declin|reject|ignor|ha[sv]e? to|ed to|disab|off\b"
)

# Pieces of the patterns below, which are compiled only when a sentence needs them.
# All are matched against lower-case text with its contractions written out.
_KINDS = r"(?:(?:any|new|more|further|external|outside|public|community|third.party|unsolicited|code|all|or|and) )*"
_ONE_NAME = r"(?:(?:pull|merge).requests?|[pm]rs?|contributions?|patch(?:es)?|(?:code|changes)(?= from))"
_MORE_NAMES = rf"(?:(?:,? or|,? and|,|/) ?{_KINDS}(?:{_ONE_NAME}|issues|feature requests)){{0,3}}"
_PULLS = rf"{_KINDS}(?:issues (?:or|and) )?{_ONE_NAME}(?: \(prs?\))?{_MORE_NAMES}"
_ADVERBS = r"(?:(?:currently|presently|generally|simply|actively|really|be|being|able to|going to|planning to) ){0,3}"
_TAKE = r"(?:accept|take|taking|merge|merging|review|want|consider|seek|looking for|open (?:to|for))(?:ing|s)?"
_CLAUSE_START = r"(?:^|[,:;—–] |\b(?:that|so|but|because|and) )(?:please )?"
# Words beside a refusal that do not narrow it.
_ASIDES = r"""(?x:\s*(?:
    at\ (?:this|the)\ (?:present\ |current\ )?(?:time|moment|stage|point) | at\ (?:present|all) | (?:for|right)\ now
    | yet | for\ the\ (?:time\ being|foreseeable\ future) | any\ ?more | currently | here | whatsoever | of\ any\ kind
    | unread | unmerged | automatically | on\ sight | please | either | until\ further\ notice
    | without\ (?:review|comment|notice|being\ \w+)
    | (?:to|for|on|in|against)\ (?:this|the|our|my)\ (?:project|repo\w*|code\ ?base|library|mirror)
    | from\ (?:the\ )?(?:outside\w*|external|others?|third.part\w+|public|community|anyone|strangers|non.\w+)
      (?:\ \w+){0,2}
)){0,4}"""
_CLAUSE_END = r"\s*(?:$|[.!;:—–(]| - |,? (?:and|because|as|since|so|due to|but)\b|, (?:sorry|please|only|they|i|we)\b)"

_REFUSALS = (
    rf"\b(?:not|no longer|unable to|never|stopped) {_ADVERBS}{_TAKE}(?: (?:or|and) {_TAKE})? {_PULLS}",
    rf"\b(?:accepts?|takes?) no {_PULLS}",
    rf"\bclosed (?:to|for) {_PULLS}",
    r"\bnot open.contribution",
    rf"{_CLAUSE_START}(?:do not|never) (?:bother )?(?:send|open|submit|create|make)(?:t?ing)?"
    rf"(?: me| us)? {_PULLS}(?<=s)",
    rf"{_CLAUSE_START}{_PULLS}(?<=s){_ASIDES} (?:are|will|get) {_ADVERBS}"
    rf"(?:(?:not|no longer|never) {_ADVERBS}(?:accepted|merged|reviewed|welcome|wanted|taken|considered)"
    r"|(?:automatically |auto-)?(?:closed|declined|rejected|ignored|disabled|turned off))",
    rf"^no {_PULLS}(?<=s)(?:,? please| (?:are|will be) (?:accepted|merged))?",
    rf"\b(?:we|i) (?:will )?(?:close|decline|reject) (?:all|every|any) {_PULLS}",
)
# These make a refusal hold only in some cases.
_SOME_CASES = (
    r"\b(?:if|unless|until(?! further)|when|while|during|otherwise|except|without (?!review|comment|notice|being)|such"
    r"|these|those|some|sometimes|occasionally|time to time|used to|previously|vulnerabilit\w+|security|translations?"
    r"|generated|ai|llms?|agents?|bots?|director(?:y|ies)|folders?|modules?|branch(?:es)?)\b"
)
_REQUIREMENT = (
    r"\bonly\b|\bmust\b|\brequire[sd]?\b|\bneeds? (?:to|an?)\b|\bha(?:ve|s) to\b|\b(?:limited|restricted) to\b"
    r"|\b(?:closed|close|rejected|declined)\b|\bnot (?:be )?(?:accept|merge|review|consider)|\bwait (?:for|until)\b"
    r"|\b(?:do not|never) (?:open|send|submit|start|work|begin|create)|^no "
    r"|\bbefore (?:you )?(?:start|open|submit|send|work|writ|begin)"
)
_PATCH_WORK = rf"\b{_ONE_NAME}\b|\bwork(?:ing)? on\b|\bstart(?:ing)? (?:work|cod|on)|\bcontribute\b|\bpick\b"
# A rule for some changes only, mere advice, or a rule on other people's issues.
_NOT_FOR_ALL = (
    r"\b(?:large|larger|big|bigger|major|significant|substantial|non-?trivial|features?|breaking|complex|recommend\w*"
    r"|prefer\w*|encourage\w*|ideally|suggest\w*|might|no need|not (?:need|have to|required|necessary)|someone"
    r"|somebody|anyone else|another|reviewers?|first.time|newcomers?|hacktoberfest|stale|inactive|reserved)\b"
    r"|\balready (?:been )?assigned|^if (?:the|an|this|that) issue is label|\balready \w+ issue"
)
_ACCEPTED = r"(?:pre-?)?(?:accepted|approved|triaged|agreed|green-?lit|signed.off|confirmed)"
_ACCEPTED_ISSUE = (
    rf"\b{_ACCEPTED}(?: \w+)? (?:issues?|tickets?)\b"
    r"|\b(?:issues?|tickets?)\b(?: (?:that|which|a|the|we|maintainers?|team|has|have|had|is|are|was|were|been|be|to"
    rf"|must|not|first|already|explicitly|previously|gets?)){{0,6}} {_ACCEPTED}\b"
    rf"|\b{_ACCEPTED}(?: \w+){{0,3}} in an issue"
    r"|\bmaintainers? (?:has |have |to )?(?:approve[sd]?|accept(?:s|ed)?) (?:of )?(?:the|an|your) issue"
)
_ASSIGNED_ISSUE = (
    r"\b(?:un)?assigned issues?\b|\bassigned (?:to )?(?:the|an|that)(?: \w+)? issue"
    r"|\bassign(?:s|ed)? (?:it|the issue) to you"
    r"|\b(?:issues?|tickets?)\b[^,;]{0,40}\bassigned\b|\b(?:you|author|contributors?) (?:\w+ ){1,3}assigned\b"
    r"|\b(?:get|be|being) assigned\b.{0,20}\b(?:before|first)\b"
)
_LABEL_CLAUSES = (
    r"\b(?:issues?|tickets?)\b[^.;]{0,40}?\b(?:labell?ed|tagged|marked)(?: (?:as|with))?(?: the)? (.+)",
    r"\b(?:issues?|tickets?)\b[^.;]{0,40}?\bthe labels? (.+)",
    r"\b(?:issues?|tickets?)\b[^.;]{0,40}?\b(?:with(?:out)?|ha(?:s|ve)|carr\w+|bears?|lacks?|gets?)"
    r" (?:the|an?) (.{1,60}?) labels?\b",
    r"\bonly (?:\w+ ){0,3}(?:for|on) [\"“']?((?:help wanted|good first issue|\w+[:/] ?\w+))[\"”']? issues\b",
)
_LABEL_END = (
    r"\.(?:\s|$)|[;(!]| - |,? (?:will|are|is|by|before|can|may|and (?:that|which|assigned)|labels?|first|so|but)\b"
)
# "Do not work on issues labelled blocked" requires no label, and these words turn it round.
_DEMANDS_LABEL = (
    r"\b(?:only|unless|until|without|except|other than|lacks?|must(?! not)|needs?|requires?"
    r"|(?:limited|restricted) to)\b"
    r"|\bissues?\b.{0,25}\bnot\b.{0,12}\b(?:label|tag|mark|have|carry)"
)
_NARROW_HEADING = r"securit|vulnerab|translat|locali[sz]|\bfeatures?\b|\b(?:large|major|breaking)\b|vendor|generated"


def read_pull_request_rules(path: str, passages: list[Passage], kind: Kind) -> tuple[PullRequestRule, ...]:
    """The rules of a document on whether pull requests are taken."""
    rules: list[PullRequestRule] = []
    for passage in islice(filter(_could_have_a_rule, passages), _MOST_PASSAGES):
        rules += _rules_of(path, passage, kind)
    return tuple(rules[:_MOST_RULES])


def _could_have_a_rule(passage: Passage) -> bool:
    source = passage.source.lower()
    if not (_CUE.search(source) and _RULING_CUE.search(source + _introduction(passage))):
        return False
    heading = passage.headings[-1].source.lower() if passage.headings else ""
    return not re.search(_NARROW_HEADING, heading) and not re.search(_NOT_FOR_ALL, _introduction(passage))


def _introduction(passage: Passage) -> str:
    """The words that a list item continues, such as "please do not" or "for new features"."""
    if not (passage.is_item and passage.lead):
        return ""
    words = passage.lead.source[-200:].strip("*_ ")
    return plain_spelling(words).lower().replace("*", "").replace("_", "").rstrip(":") if words.endswith(":") else ""


def _rules_of(path: str, passage: Passage, kind: Kind) -> Iterator[PullRequestRule]:
    earlier = _introduction(passage)
    for sentence in passage.sentences[:_MOST_SENTENCES]:
        text = plain_spelling(sentence.text).lower()
        quote = Evidence(path, sentence.line, sentence.text, ("pull-requests",))
        if earlier.endswith(("do not", "avoid")):
            text = f"do not {text}"
        if text.endswith("?"):
            continue
        if _refuses_all(text, earlier, kind):
            yield PullRequestRule("no-pull-requests", quote)
        elif rule := _rule_on_issues(text, quote):
            yield rule
        earlier = text


def _refuses_all(text: str, earlier: str, kind: Kind) -> bool:
    """`earlier` is the sentence before, which may say in which case the refusal holds."""
    if kind is Kind.POLICY or not re.search(r"\bno|never|close|unable|stopped|declin|reject|ignor|disab|off\b", text):
        return False
    if re.search(_SOME_CASES, text) or re.search(r"\b(?:security|vulnerab\w+|translations?|generated)\b", earlier):
        return False
    if kind is Kind.AGENT_ORDERS and not re.search("accept|take|taking|closed to", text):
        return False  # "Never open pull requests" there leaves them to the agent's user.
    return re.search(f"(?:{'|'.join(_REFUSALS)}){_ASIDES}{_CLAUSE_END}", text) is not None


def _rule_on_issues(text: str, quote: Evidence) -> PullRequestRule | None:
    if not re.search(r"issue|ticket|assign", text) or not re.search(_REQUIREMENT, text):
        return None
    if not re.search(_PATCH_WORK, text) or re.search(_NOT_FOR_ALL, text):
        return None
    labels = _required_labels(text)
    if labels or re.search(_ACCEPTED_ISSUE, text):
        return PullRequestRule("accepted-issue", quote, labels)
    if re.search(_ASSIGNED_ISSUE, text):
        return PullRequestRule("assigned-issue", quote)
    return None


def _required_labels(text: str) -> tuple[str, ...]:
    """The labels of which an issue must have one."""
    for source in _LABEL_CLAUSES:
        clause = re.search(source, text)
        if clause and re.search(_DEMANDS_LABEL, text[: clause.start(1)]):
            listing = re.split(_LABEL_END, clause[1])[0]
            names = [name.strip(" \"'“”‘’.,") for name in re.split(r",? or |,? and |, ", listing)]
            return tuple(name for name in names if 0 < len(name.split()) <= 4)
    return ()
