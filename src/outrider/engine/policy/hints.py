"""Which conditions a sentence hints at, by the words that meet in it, in any order.

A frame needs its parts in a known order, and so misses new wordings. A hint finds more and is wrong more often. It
counts only in a passage on AI work, and only as a cue to be weighed.
"""

import re
from functools import cache

from outrider.engine.policy.typography import plain_spelling
from outrider.engine.policy.verdict import Condition

__all__ = ["HINTS", "hinted_conditions"]

_AI = (
    r"ai|llms?|genai|models?|chat ?bots?|assistan\w+|assisted|agents?|copilot|claude|chatgpt|generat(?:ed|ive|ing)"
    r"|(?:the|a|such|these|your|any) tools?|(?:the|its|their) output"
)
_NO = (
    r"not|no|never|nor|without|avoid|refrain|ban(?:s|ned)?|forbid\w*|prohibit\w*|disallow\w*|reject\w*|declin\w+"
    r"|closed?|block\w*|remov\w+|strip|delet\w+|hidden|unwelcome|unacceptable|discourag\w+|instead of|rather than"
    r"|leave (?:it|them) out|disable"
)
_MUST = r"must|should|needs?|ha(?:ve|s) to|requir\w+|expect\w*|please|make sure|ensure|only|responsib\w+|condition|job"
_PROSE = (
    r"descriptions?|comments?|repl(?:y|ies|ying)|respon(?:d|ding|ses?)|answer(?:s|ing)?|messages?|conversations?"
    r"|communicat\w+|discussions|reports|summar(?:y|ies)|(?:pr|request|issue) (?:text|bod(?:y|ies))|prose|essays?"
)
_SUBMIT = r"prs?|(?:pull|merge) requests?|contribut\w+|submi\w+|patch(?:es)?|changes?|commits?|issues|repository"
_STAFF = r"maintainers?|us|we|team|issues?|discussion|proposal"

# Under each example stand the groups of words of which a sentence must have one each.
HINTS: dict[Condition, dict[str, tuple[str, ...]]] = {
    "disclosure": {
        "Please report the extent of the assistance": (
            r"report|state|say|mention|note|tell|list|label|mark|flag|indicate|describe|document|record|specify|add"
            r"|spell out|inform(?:ed)?|told|notified",
            r"extent of|(?:how|whether|where|that) (?:you|it|ai|they|an? \w+) (?:used|was used|were used|helped)"
            r"|(?:which|what) (?:\w+ )?(?:tools?|models?|parts?)|(?:ai|llm|tool) (?:use|usage|assistance|involvement)"
            r"|what the (?:model|tool|ai|agent) did|(?:when|if) (?:\w+ ){1,2}(?:is|was) (?:\w+ )?(?:generated|written)",
        ),
        "Tag those commits": (r"(?:tag|label|mark|flag) (?:those|such|these|generated) (?:" + _SUBMIT + ")",),
        "Be open about it": (r"(?:open|honest|up ?front|clear|transparent|candid) (?:about|with us)",),
    },
    "human-review": {
        "Never trust the output without checking it": (
            r"(?:read|check|review|verify|verifi|inspect|audit|vett|validat)(?:ed|ing)|skimmed|scrutiny"
            r"|(?:job|duty|responsibility|up to you) to (?:check|review|verify|read)",
            r"output|generated|suggestions?|personally|every (?:line|change)|yourself",
            f"{_NO}|{_MUST}",
        ),
        "You need to be familiar with the change": (
            r"familiar (?:\w+ )?with|able to (?:\w+ (?:and|or) )?(?:maintain|debug|discuss|answer|modify|walk)"
            r"|(?:can not|could not|unable to) (?:say|tell|describe|answer|debug)|you are the first reviewer",
            r"you|your|authors?|contributors?|submitters?",
        ),
    },
    "no-autonomous-agents": {
        "Do not have an agent open pull requests": (
            r"(?:agents?|bots?|devin|openclaw) (?:\w+ ){0,4}"
            r"(?:open|submit|file|post|push|send|creat|publish|interact)\w*"
            r"|(?:opened|submitted|filed|posted|sent|created) by (?:\w+ ){0,2}(?:agents?|bots?)",
            _NO,
        ),
        "Autonomous submissions are closed": (
            r"autonomous\w*|unattended|unsupervised|fully automat\w+|bot like|prompt to pr"
            r"|human (?:operator|account)s?",
            _SUBMIT,
            f"{_NO}|{_MUST}",
        ),
        "A human has to be driving": (
            r"(?:human|person) (?:\w+ ){0,3}(?:driv\w+|steer\w*|behind|in control|in charge|operat\w+)",
            f"{_NO}|{_MUST}",
        ),
        "A model must not be the primary author": (
            r"(?:primary|main|sole|principal) (?:author|source|driver)|(?:most|all|bulk|majority) of the (?:work|code)"
            r"|(?:entire|whole|complete) (?:prs?|pull requests?|patch\w*|features?|contributions?)|assistive(?:ly)?"
            r"|support(?:ive|ing) tool|human creative control|heavily (?:\w+ ){0,3}(?:ai|llms?)"
            r"|(?:entire|whol|most|large|pure|sole|primari|predominant|complete|ful|substantial)ly "
            r"(?:\w+ ){0,2}(?:generated|written|produced|created|authored)",
            f"{_NO}|{_MUST}",
        ),
    },
    "no-ai-prose": {
        "Do not answer maintainers with generated text": (
            _PROSE,
            r"(?:generated|(?:ai|llm|machine) written) (?:\w+ ){0,2}(?:text|" + _PROSE + ")"
            r"|(?:ai|llms?|chatbots?|models?|tools?|agents?) (?:to |for )?(?:writ|draft|generat|answer|repl|respond)\w*"
            r"|(?:past|copy|relay|forward)\w* (?:\w+ ){0,3}(?:ai|llms?|chatbots?|models?)|but not the",
            _NO,
        ),
        "Do not forward our questions to an LLM": (
            r"(?:forward|relay|pass|feed|pip|past)\w* (?:\w+ ){0,2}(?:questions|feedback|comments|reviews?)",
            _AI,
        ),
        "Write to us as yourself": (
            f"{_PROSE}|write to|talk|speak|engage",
            r"yourself|myself|themselves|personally|hand ?written|by hand"
            r"|own (?:writing|words|voice)|directly with (?:you|the \w+|reviewers)",
        ),
    },
    "prior-approval": {
        "Coordinate with the maintainers ahead of any generated change": (
            r"(?:coordinate|consult|discuss|talk|ask|check|agree|propose|raise)\w* (?:\w+ ){0,6}"
            r"(?:first|before|beforehand|ahead|in advance|prior)|start with (?:an?|the) (?:issue|discussion|proposal)",
            _STAFF,
            _AI,
        ),
        "AI changes need an issue that is assigned to you": (
            r"(?:issues?|proposals?|designs?) (?:\w+ ){0,5}(?:signed off|assigned|triaged|approved|agreed|accepted by)"
            r"|(?:needs?|requires?|get|obtain|ask for) (?:\w+ ){0,2}(?:permission|approval|consent)",
            _AI,
        ),
    },
    "no-good-first-issues": {
        "Beginner issues are not for agents": (
            r"first (?:issues?|timers?)|(?:beginner|newcomer|starter|introductory|entry level|mentored) "
            r"(?:friendly )?(?:issues?|tasks?|tickets?|bugs?)",
            f"{_NO}|humans?|people|reserved|by hand",
        ),
    },
    "no-ai-coauthor": {
        "Commits that are co-authored by an AI have to be rewritten": (
            r"co ?author\w*|co ?sign\w*|as (?:an? |the )?authors?|not an author"
            r"|(?:ai|tool|llm|claude) (?:\w+ ){0,2}attributions?|attribute (?:\w+ )?to (?:an )?(?:ai|llms?)",
            f"{_NO}|rewritten|reserved|only",
            r"commits?|trailers?|tags?|footers?|co ?author\w*",
        ),
    },
}
_WORD = re.compile(r"[a-z0-9]+")


def hinted_conditions(text: str) -> set[Condition]:
    words = " ".join(_WORD.findall(plain_spelling(text).lower()))
    conditions: set[Condition] = set()
    for condition, hints in HINTS.items():
        for groups in hints.values():
            if all(_any_of(group).search(words) for group in groups):
                conditions.add(condition)
    return conditions


@cache
def _any_of(group: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{group})\b")
