"""What one sentence claims: who writes what, whether that is refused, and what narrows the refusal.

The patterns here are over tags; `vocabulary` holds the words behind each.
"""

from typing import Literal, NamedTuple

from outrider.engine.policy.tags import has, pattern, rewrite
from outrider.engine.policy.verdict import Condition

__all__ = ["AI_AS_AUTHOR", "BANS", "Claim", "Setting", "attests_no_ai", "claims_of", "reach_of_refusal", "with_subject"]

Claim = Condition | Literal["total-ban", "ban", "loose-ban", "limit", "permission", "side-permission"]
"""A total ban says "in any form" or "even if"; a loose one has words in it that are not understood. A side
permission is for a use that puts nothing into a patch, such as research or translation."""

BANS: frozenset[Claim] = frozenset(("total-ban", "ban", "loose-ban"))


class Setting(NamedTuple):
    """What the surroundings of a sentence add to it."""

    about_ai: bool
    """It stands in a file or section on AI work."""
    near_ai: bool
    """Its paragraph or list speaks of AI work."""
    to_contributors: bool
    to_agents: bool


_VERB = "[USE SEND MAKE MADE CONTAIN]"
_THING = "[WORK CODE STUFF]"
_NOUNS = "[WORK CODE STUFF TEXT ISSUE MEDIA]"
_START = "(?: ^ | [COLON COMMA STOP AND WE YOU MUST ATTEST THAT HERE])"
_BY_HUMANS = "(?: HUMAN MADE | MADE (?: AND [REVIEW UNDERSTAND])? (?: ONLY? BY? ONLY?) HUMAN | THAT HUMAN MADE)"

AI_AS_AUTHOR = (
    "AI [MADE USE MAKE WORK CODE STUFF] | [USE SANS] [TOOL LIKE WORD OPEN]{0,3} AI | [MADE WORK CODE STUFF TOOL] .{0,3} BY .? AI"
    "| MADE AI | AI [FREE POOR] | [MADE MAKE SEND] .{0,2} BY AI | REFUSE IN AI | AI .? [NOT_TO MAY] (?: [USE MAKE TOOL] | SEND (?! TO)) | AI [REFUSE ACCEPT] | [REFUSE ACCEPT NO] YOU? AI | AI .* [COAUTHOR OWN_WORDS] | COAUTHOR .* AI | STUFF AI | NO BY AI | AI TEXT IN | FIRST_ISSUE .* AI | AI .* FIRST_ISSUE | AI .{0,4} WHOLLY"
)
"""AI as a writer or a writer's tool, and not as the subject of the software."""

_REFUSALS = (
    "REFUSE",
    f"(?: NOT_TO | {_START} DO_NOT) [YOU TO]? (?: {_VERB} | WORK | AI) .* (?<= [^AI]) AI | NOT_TO .{{0,5}} AI USE",
    f"AI .* NOT_TO YOU? (?: {_VERB} | WHOLLY)",  # AI may not be used
    "AI .* [COMMA COLON STOP] DO_NOT (?: [SEND USE] | $)",  # if AI wrote it, do not send it
    f"(?: {_START} | [ACCEPT CONTAIN]) NO [USE MADE BY WORK CODE STUFF THAT CONTAIN TOTAL IN HERE MAY YOU SUCH]{{0,6}} AI",
    "^ NO [YOU SEND WORK CODE STUFF THAT IN HERE]* MAY .{0,2} AI",
    "NO AI POLICY | NOT_TO AI | COMMA NOT AI MADE $",
    "(?: MUST | ONLY | ^ [SEND MAKE]) .* SANS AI | HERE .* AI FREE | AI FREE [HERE POLICY]",
    f"(?: ATTEST | MUST) .* [NOT DO_NOT] {_VERB}+ .* AI | (?<! IF) YOU NOT USE AI .* MAKE",  # you certify that AI did not write it
    "AI [MADE USE WORK CODE STUFF]* [COLON STOP]? [NO DO_NOT] COLON? $",  # AI: no
)
# Whatever its verb, a negative sentence about AI-written work is most often a refusal.
_AI_WRITTEN = "AI MADE [WORK CODE STUFF SUCH] | NO BY AI | AI [WORK CODE] | [WORK CODE STUFF] .{0,2} BY AI | USE AI | NO AI HERE | AI .* [IN TO] YOU? [WORK HERE]"
_NEGATIVE = "[NOT NO DO_NOT NOT_TO]"
_NOT_A_REFUSAL = "[NEUTRAL ACCEPT OPTIONAL TELL REVIEW TRAINING SUSPECT PRODUCT] | IF YOU DO_NOT | [NOT NO DO_NOT] [USE MADE] | NO AI [USE MADE] | AND NOT | LIKE WORD"
_HUMANS_ONLY = (
    f"(?: MUST | ONLY [ACCEPT TAKE] | [ACCEPT TAKE] ONLY) [WORK CODE STUFF THAT WORD TOTAL TO]{{0,3}} {_BY_HUMANS}"
    f"| ONLY {_THING}* THAT? {_BY_HUMANS} .* [ACCEPT TAKE] | {_BY_HUMANS} {_THING}+ ONLY | HUMAN ONLY (?: [HERE WORK CODE] | $)"
    "| ONLY HUMAN MAY [SEND MAKE YOU] | WORK ONLY? BY HUMAN ONLY | [ACCEPT TAKE] WORK ONLY BY HUMAN | ONLY [ACCEPT TAKE] (?: HUMAN WORK | WORK BY HUMAN)"
)
_PERMISSION = (
    "AI [AI MADE USE WORK CODE STUFF TEXT ISSUE MEDIA AND COMMA TO MAKE STUDY IN HERE SEND WORD OPEN CLOSE LIKE AS MACHINE BY]{0,12} ACCEPT"
    "| ACCEPT [^STOP NOT NO REFUSE SANS]{0,10} AI | MAY USE [^STOP]{0,3} AI | AI .{0,3} MAY [USE SEND TOOL]"
)
_FOR_PATCHES = "AI [MADE USE]* [WORK CODE] | [WORK CODE] .{0,3} BY .? AI | TO TOOL? MAKE? YOU? [WORK CODE] | [TO IF] SEND | ACCEPT [IF UNLESS] YOU [REVIEW UNDERSTAND]"
_SIDE_USE = "[STUDY STAFF TEXT ISSUE MEDIA] | AI WORD{2} | AI (?: MAY USE)? (?: TO | AS) [^MAKE SEND] | ONLY"

_NARROWERS = "[WHOLLY UNATTENDED UNREVIEWED POOR CERTAIN UNLESS DISCLOSE UNDERSTAND APPROVAL DISCOURAGE ANSWER_FOR]"
_AI_WORK = "AI [AI MADE USE WORK CODE STUFF AND TEXT ISSUE]*"
_RESTRICTIONS = (
    _NARROWERS,
    f"{_AI_WORK} REFUSE? (?: [THAT IF] (?! [WE SUCH YOU]* [SUSPECT REFUSE MAY MUST SEND USE MAKE]) | [BY AS] [WORD NO]) [^AI]* $",
    f"{_AI_WORK} (?: REFUSE | NOT_TO USE)? (?: TO MAKE? | IN) YOU? [WORD STUDY REVIEW PRODUCT]",  # in the parser
    "(?<! YOU WORK) MAY WORD? REFUSE | REFUSE .* IF (?! .* [AI SUSPECT]) | [TO IF THAT IN] COLON $",
    "IF [YOU SUCH WORK CODE]* (?: [NOT DO_NOT] | WORD{2}) [^COMMA]* AI | IF .* NO AI",
    "[THAT IF AND] [YOU SUCH]? [NOT DO_NOT] (?! USE) .* REFUSE | AI .* [WORK CODE STUFF WORD] THAT? YOU? [NOT DO_NOT] [^SEND]",
    "EXCEPT (?! .* [STUDY STAFF MEDIA]) | BEFORE (?! USE) | ^ NEUTRAL",
)
_DUTIES: dict[Condition, str] = {
    "disclosure": "DISCLOSE | ^ YOU USE AI [TO IN] SUCH WORK $ | TELL (?! COLON) [^STOP]{0,6} (?: AI (?! POLICY) | TOOL | MACHINE)"
    "| AI .* [MUST COMMA] (?: YOU MUST)? TELL | [MUST USE CONTAIN] .{0,2} COAUTHOR",
    "human-review": "^ WE REVIEW [AND UNDERSTAND REVIEW]* AI | (?<! WE) UNDERSTAND (?! THAT) | UNREVIEWED | REVIEW BY? HUMAN"
    "| (?: ^ | [YOU HUMAN MUST UNLESS COMMA COLON]) [WORD NOT DO_NOT]? REVIEW",
    "no-ai-prose": f"OWN_WORDS | [TEXT ISSUE] .{{0,6}} MUST .? (?: {_BY_HUMANS} | BY HUMAN | MADE BY YOU)"
    "| MAKE YOU? TEXT HUMAN | OWN TEXT | TEXT .{0,3} HUMAN $",
    "prior-approval": "APPROVAL",
    "no-good-first-issues": "FIRST_ISSUE .* [REFUSE NOT_TO DO_NOT HUMAN NOT] | [REFUSE NOT_TO DO_NOT DISCOURAGE] .* FIRST_ISSUE",
    "no-ai-coauthor": "[REFUSE NOT_TO DO_NOT NO NOT REMOVE] [^STOP]* COAUTHOR | COAUTHOR [^STOP]* REFUSE",
}
_NO_DISCLOSURE = "OPTIONAL | [ACCEPT MAY] (?: YOU TO)? [DISCLOSE TELL] | [NO DO_NOT] [AI USE TELL AND]* [DISCLOSE TELL] (?! .* REFUSE)"


def claims_of(tags: str, setting: Setting) -> set[Claim]:
    """The claims of a sentence."""
    if has("TRAINING", tags) and not has("WORK | SEND | AI MADE | MADE BY AI", tags):
        return set()
    if _orders_agents_away(tags, setting):
        return {"ban"}
    if setting.about_ai:
        tags = rewrite("SUCH TOOL | MACHINE", "AI", tags)
    claims: set[Claim] = set()
    previous = ""
    for clause in pattern("BUT | STOP | COMMA AND (?= [WE YOU SUCH NO DO_NOT]) | AND (?= WE)").split(tags):
        if has("(?: DO_NOT | THAT) USE SUCH", clause) and has("AI", previous):
            clause = rewrite("SUCH", "AI", clause)
        previous = with_subject(rewrite("BECAUSE [^COMMA]*", "", clause), previous)
        claims |= _ruling(previous, setting)
    if claims & BANS and has("FIRST_ISSUE | [BUT STOP] (?: UNLESS | .* ACCEPT [IF UNLESS])", tags):
        claims = claims - BANS | {"limit"}
    if not claims & BANS and _may_set_duties(tags, setting):
        claims |= _duties(tags)
    return claims


def with_subject(tags: str, previous: str) -> str:
    """Words such as "No." or "They will be closed.", behind the words about AI that they refer to."""
    if has("AI", tags) or not has("AI", previous) or has("[REFUSE ACCEPT DO_NOT NOT_TO] | ^ NO", previous):
        return tags
    answers_no = has("^ (?: WORD? COLON)? (?: NO | DO_NOT | NOT HERE?) (?: $ | [COMMA STOP])", tags)
    refuses_it = has("^ [SUCH WE MUST]* [WORK CODE STUFF USE]* REFUSE [SUCH WORK CODE]* WORD? $", tags)
    return previous + rewrite(".+", "REFUSE", tags) if answers_no or refuses_it else tags


def attests_no_ai(tags: str) -> bool:
    """Whether the sentence declares that AI was not used."""
    declares = has(
        f"[NOT DO_NOT] {_VERB}+ .* AI | [NOT SANS] AI | NO [USE TOTAL IN WORK CODE STUFF SUCH MADE BY]* AI", tags
    )
    return declares and not has("IF | AND [WE SUCH]? [DISCLOSE REVIEW UNDERSTAND]", tags)


def reach_of_refusal(clause: str) -> set[Claim]:
    """Whether a refusal covers all AI-written work, or only some."""
    total = has("TOTAL | EVEN", clause)
    clause = rewrite("EVEN [^COMMA]* | OPEN (?! [^CLOSE]* [WHOLLY UNLESS UNREVIEWED]) [^CLOSE AI]* CLOSE", "", clause)
    if has("COAUTHOR", clause) and not has("AI MADE", clause):
        return {"no-ai-coauthor"}
    if has("FIRST_ISSUE", clause):
        return {"no-good-first-issues"}
    named = pattern(
        f"AI (?: MADE | USE? TO (?: TOOL | MAKE)* YOU?) {_NOUNS} (?: {_NOUNS} | [AND COMMA WORD])*"
    ).findall(clause)
    refused = (
        "".join(
            rewrite("[AND COMMA] WORK $", "", objects)
            if has("WORK REFUSE", clause) and has("DO_NOT", clause)
            else objects
            for objects in named
        )
        or clause
    )
    if not has(_THING, refused):
        if has("TEXT | ISSUE", refused):
            return {"limit" if has("UNLESS | UNREVIEWED | POOR", clause) else "no-ai-prose"}
        if has("MEDIA", refused):
            return {"limit"}
    if has("TOPIC | AI [^REFUSE]? PRODUCT | AI IN PRODUCT | USE WORD+ IN AI | WORD+ PRODUCT .* AI", clause) and not has(
        "AI MADE | MADE BY AI", clause
    ):
        return set()
    if has("WHOLLY | UNATTENDED | UNLESS WORD? HUMAN [USE WORD]", clause) and not total:
        return {"no-autonomous-agents"}
    if any(has(restriction, clause) for restriction in _RESTRICTIONS):
        return {"limit"}
    if has("AI WORD+ REFUSE | (?: WORD [^WORD]*){5}", clause):
        return {"loose-ban"}
    return {"total-ban" if total else "ban"}


def _ruling(clause: str, setting: Setting) -> set[Claim]:
    """What a clause refuses or permits."""
    if not (setting.to_contributors or _speaks_of_contributions(clause, setting)):
        return set()
    if has(_HUMANS_ONLY, clause) and not has("AND BY? AI", clause):
        rule = rewrite("COMMA? (?: NOT | SANS) .*", "", clause)
        return reach_of_refusal(rule) if has("[WORK CODE STUFF TEXT ISSUE HERE]", rule) else set()
    if has("AI" if setting.about_ai else AI_AS_AUTHOR, clause) and not has("WE DO_NOT USE AI", clause):
        if any(has(refusal, clause) for refusal in _REFUSALS):
            return reach_of_refusal(clause)
        if has("DISCOURAGE", clause):
            return {"limit"}
        if has(_PERMISSION, clause):
            return {"side-permission" if has(_SIDE_USE, clause) and not has(_FOR_PATCHES, clause) else "permission"}
    if _seems_to_refuse(clause, setting):
        claims = reach_of_refusal(clause)
        return {"loose-ban"} if claims & BANS else claims - {"limit"}
    if (
        has("AGENT | UNATTENDED WORK" if not setting.near_ai else "[AGENT UNATTENDED]", clause)
        and not setting.to_agents
    ):
        as_ai = rewrite("AGENT", "AI", clause)
        sends = has(
            "AGENT .{0,2} [NOT_TO REFUSE] .{0,2} SEND | USE AGENT SEND | AGENT THAT SEND .* REFUSE | NO WHOLLY? UNATTENDED [AGENT WORK]",
            clause,
        )
        if (sends or setting.about_ai) and (
            sends or has("^ NO", clause) or any(has(refusal, as_ai) for refusal in _REFUSALS)
        ):
            return {"no-autonomous-agents"}
    return set()


def _seems_to_refuse(clause: str, setting: Setting) -> bool:
    if not (setting.to_contributors and has(_AI_WRITTEN, clause) and has(_NEGATIVE, clause)):
        return False
    is_on_topic = setting.about_ai or has("WORK | SEND | HERE | WE | YOU | CODE NOT_TO? NOT? WORD+ $", clause)
    return is_on_topic and not has(_NOT_A_REFUSAL, clause)


def _speaks_of_contributions(clause: str, setting: Setting) -> bool:
    """Whether a clause outside any guide is a rule of this project, and not a description of its product."""
    if has("YOU HERE | TOPIC", clause):
        return False
    if has("[WE STAFF] HERE? [REFUSE ACCEPT] | DO_NOT SEND | POLICY TO? REFUSE", clause):
        return has("[WORK CODE STUFF USE]", clause)
    if setting.to_agents:
        return has(
            "WORK | SEND [TO CODE AI] | AI .? [REFUSE NOT_TO] .? SEND | [CODE MAKE] [IN TO]? HERE | AI MADE CODE REFUSE",
            clause,
        )
    return has("WORK .* [REFUSE ACCEPT NOT_TO] | [DO_NOT NO NOT_TO] .* WORK | AI MADE CODE REFUSE", clause)


def _orders_agents_away(tags: str, setting: Setting) -> bool:
    """Whether the sentence tells an agent to do no work here at all."""
    addressed = has(
        "[IF AS] YOU? [AI AGENT] [YOU COMMA COLON STOP DO_NOT] | ^ [AI AGENT] (?: AND [AI AGENT])? [COLON COMMA NOT_TO REFUSE]",
        tags,
    )
    if not (setting.to_agents or addressed) or has(f"{_NARROWERS} | EXCEPT | BEFORE | IF (?! YOU? [AI AGENT])", tags):
        return False
    objects = "[COMMA AND MAKE SEND TO WORK CODE STUFF ISSUE TEXT MEDIA STUDY]*"
    order = f"(?: DO_NOT | NOT_TO YOU? | REFUSE WORD? [TO BY]) (?: SEND TO | MAKE | WORK | [SEND USE] {objects} [WORK CODE]) {objects}"
    return has(
        f"{order} [IN TO]? HERE $ | REFUSE TO MAKE CODE $ | ^ [AI AGENT] (?: COLON DO_NOT | NOT_TO (?: SEND | MAKE WORK (?: AND WORK)?)) $",
        tags,
    ) or (addressed and has(f"[IF AS] .* {order} $ | [IF AS] .* [COMMA YOU MUST] REFUSE", tags))


def _may_set_duties(tags: str, setting: Setting) -> bool:
    if setting.about_ai:
        return True
    if setting.to_contributors:
        return setting.near_ai and not has("TOPIC", tags)
    is_rule = has("MUST | DISCLOSE | ACCEPT | REFUSE", tags) and not has("YOU HERE | TOPIC | PRODUCT", tags)
    return is_rule and has(AI_AS_AUTHOR, tags) and has("WORK | DISCLOSE", tags)


def _duties(tags: str) -> set[Claim]:
    claims: set[Claim] = {duty for duty, words in _DUTIES.items() if has(words, tags)}
    if has(_NO_DISCLOSURE, tags) or ("no-ai-coauthor" in claims and not has("DISCLOSE", tags)):
        claims.discard("disclosure")
    if (
        not claims
        and not has("POLICY", tags)
        and has(
            "ANSWER_FOR | AI .* MUST | POOR .* REFUSE | ACCEPT .* [UNLESS CERTAIN ONLY] | ONLY [USE TAKE ACCEPT] AI",
            tags,
        )
    ):
        claims.add("limit")
    return claims
