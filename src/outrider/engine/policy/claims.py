"""What one sentence claims: who writes what, whether that is refused, and what narrows the refusal."""

from typing import Literal, NamedTuple

from outrider.engine.policy import frames
from outrider.engine.policy.tags import has, pattern, rewrite
from outrider.engine.policy.verdict import Condition

__all__ = ["BANS", "Claim", "Placement", "claims_of", "forbids_disclosure", "reach_of_refusal", "with_subject"]

Claim = Condition | Literal["total-ban", "ban", "loose-ban", "limit", "permission", "side-permission"]
"""A total ban says "in any form" or "even if"; a loose one has words in it that are not understood. A side
permission is for a use that puts nothing into a patch, such as research or translation."""

BANS: frozenset[Claim] = frozenset(("total-ban", "ban", "loose-ban"))

_CLAUSE_END = "BUT | STOP | COMMA AND (?= [WE YOU SUCH NO DO_NOT]) | [AND COLON] (?= WE)"
_CREDIT_CLAUSE_END = "BUT | STOP | COMMA (?= AND? [USE TELL CONTAIN MUST]) | COLON (?= USE) | AND (?= DO_NOT)"
_ASIDES = "EVEN [^COMMA]* | OPEN (?! [^CLOSE]* [WHOLLY UNLESS UNREVIEWED]) [^CLOSE AI]* CLOSE"
_WHAT_AI_WRITES = "AI (?: MADE | USE? TO [TOOL MAKE]* YOU?) [NOUN] [NOUN AND COMMA WORD]*"


class Placement(NamedTuple):
    """What the place of a sentence in its document adds to it."""

    about_ai: bool
    """It stands in a file or section on AI work."""
    near_ai: bool
    """Its paragraph or list speaks of AI work."""
    to_contributors: bool
    to_agents: bool


def claims_of(tags: str, placement: Placement) -> set[Claim]:
    """The claims of a sentence, from its parsed tags."""
    if not _may_be_on_ai_work(tags, placement):
        return set()
    if _sends_agents_away(tags, placement):
        return {"ban"}
    if placement.about_ai:
        tags = rewrite("SUCH TOOL | MACHINE | (?<= MADE BY) SUCH", "AI", tags)
    claims = _rulings(tags, placement)
    if not claims & BANS and _may_set_duties(tags, placement):
        claims |= _duties(tags)
    return claims


def forbids_disclosure(tags: str) -> bool:
    """Whether a sentence forbids a trailer or a mention of AI, and asks for no other in its place."""
    if not frames.FORBIDDEN_CREDIT.fits(tags):
        return False
    others = [clause for clause in pattern(_CREDIT_CLAUSE_END).split(tags) if not frames.FORBIDDEN_CREDIT.fits(clause)]
    return not any(has("DISCLOSE | TRAILER | TELL .* [AI TOOL SUCH MACHINE WORK TEXT]", clause) for clause in others)


def _may_be_on_ai_work(tags: str, placement: Placement) -> bool:
    if has("TRAINING", tags) and not has("WORK | SEND | AI MADE | MADE BY AI", tags):
        return False
    is_placed = placement.about_ai or placement.near_ai or placement.to_agents
    return is_placed or has("[AI AGENT HUMAN UNATTENDED]", tags)


def _rulings(tags: str, placement: Placement) -> set[Claim]:
    """What the clauses of a sentence refuse or permit."""
    if frames.PENALTY.fits(tags) and not has("AI MADE [THING]", tags):
        return set()
    claims: set[Claim] = set()
    previous = ""
    for clause in pattern(_CLAUSE_END).split(tags):
        previous = with_subject(rewrite("BECAUSE [^COMMA]*", "", clause), previous)
        ruling = _ruling(previous, placement)
        claims |= ruling if placement.to_contributors else _outside_guide(ruling, previous)
    is_narrowed = has("FIRST_ISSUE | [BUT STOP] (?: UNLESS | .* ACCEPT [IF UNLESS])", tags)
    if claims & BANS and (is_narrowed or frames.PENALTY.fits(tags)):
        return claims - BANS | {"limit"}
    return claims


def with_subject(tags: str, previous: str) -> str:
    """Words such as "No." or "They will be closed.", completed by the words about AI that they refer to."""
    if has("ACCEPT", previous):  # "This is fine. That is not."
        tags = rewrite("(?<= .) NOT $", "REFUSE", tags)
    if has("MAY USE AI", previous):
        tags = rewrite("NOT_TO $", "NOT_TO USE AI", tags)
    if has("FIRST_ISSUE", previous):
        tags = rewrite("(?<= [TO IN]) [SUCH YOU] (?= REFUSE | $)", "FIRST_ISSUE", tags)
    if has("OWN_WORDS | TEXT", previous) and not has("CODE | AI", previous):  # "Do not use an LLM for this."
        tags = rewrite("(?<= USE AI TO) SUCH $", "TEXT", tags)
    if has("AI", tags) or not has("AI", previous):
        return tags
    return _with_ai_from(previous, tags)


def _with_ai_from(previous: str, tags: str) -> str:
    if has("[DO_NOT THAT] USE SUCH | NO SUCH [MAKE MADE] | MADE BY SUCH | USE SUCH MAKE | SUCH TOOL", tags):
        return rewrite("SUCH TOOL?", "AI", tags)
    answers_no = has("^ (?: WORD? COLON)? [WE WORD]? (?: NO | DO_NOT | NOT IN? HERE?) (?: $ | [COMMA STOP])", tags)
    if has("^ (?: WORD? COLON)? ACCEPT (?: $ | [COMMA STOP])", tags):  # "Yes."
        return previous + tags
    refuses_it = has("^ [SUCH WE MUST]* [THING USE]* REFUSE [SUCH WORK CODE IN HERE NAMED]* WORD? $", tags)
    if (answers_no or refuses_it) and not has("[REFUSE ACCEPT DO_NOT NOT_TO] | ^ NO", previous):
        return previous + rewrite(".+", "REFUSE", tags)
    return tags


def reach_of_refusal(clause: str) -> set[Claim]:
    """Whether a refusal covers all AI-written work, or only some."""
    is_total = has("TOTAL | EVEN", clause)
    clause = rewrite(_ASIDES, "", clause)
    if limit := _named_condition(clause) or _limit_of_medium(clause):
        return {limit}
    if frames.ABOUT_THE_PRODUCT.fits(clause) and not has("AI MADE | MADE BY AI", clause):
        return set()
    if has("WHOLLY | UNATTENDED | UNLESS WORD? HUMAN [USE WORD]", clause) and not is_total:
        return {"no-autonomous-agents"}
    if frames.RESTRICTION.fits(clause):
        return {"limit"}
    if has("AI WORD+ REFUSE | AI [VERB]* WORD{2} | (?: WORD [^WORD]*){5}", clause):
        return {"loose-ban"}
    return {"total-ban" if is_total else "ban"}


def _named_condition(clause: str) -> Claim | None:
    if has("COAUTHOR", clause) and not has("AI MADE", clause):
        return "no-ai-coauthor"
    if has("FIRST_ISSUE", clause):
        return "no-good-first-issues"
    if has("OWN_WORDS", clause) and not has("[CODE WORK]", clause):
        return "no-ai-prose"
    return None


def _limit_of_medium(clause: str) -> Claim | None:
    """The claim of a refusal that covers prose, media or a side use, and no code."""
    order = rewrite("(DO_NOT .*) [AND COMMA] WORK REFUSE", r"\1", clause)  # "... or the PR will be closed"
    refused = "".join(pattern(_WHAT_AI_WRITES).findall(order)) or order
    if has("WORK | CODE", refused) or (has("STUFF", refused) and not has("IN [TEXT ISSUE]", refused)):
        return None
    if has("TEXT | ISSUE", refused):
        return "limit" if has("UNLESS (?! .* STUDY) | UNREVIEWED | POOR", clause) else "no-ai-prose"
    return "limit" if has("MEDIA | STUDY", refused) else None


def _ruling(clause: str, placement: Placement) -> set[Claim]:
    """What a clause refuses or permits."""
    clause = rewrite("(?<! NO) AI [AI AND USE WORK]* POLICY (?! COLON)", "POLICY", clause)
    if has("HUMAN", clause) and frames.HUMANS_ONLY.fits(clause) and not has("AND BY? AI", clause):
        rule = rewrite("COMMA? [NOT SANS] .*", "", clause)
        return (
            reach_of_refusal(rule) if has("[THING TEXT ISSUE HERE] | (?: ^ HUMAN | HUMAN MADE) ONLY $", rule) else set()
        )
    claims = _ruling_on_ai(clause, placement) if has("AI", clause) else set()
    return claims or ({"no-autonomous-agents"} if _refuses_agents(clause, placement) else set())


def _ruling_on_ai(clause: str, placement: Placement) -> set[Claim]:
    if _is_on_ai_as_author(clause, placement):
        if frames.REFUSAL.fits(clause):
            return reach_of_refusal(clause)
        if has("DISCOURAGE", clause):
            return {"limit"}
        if frames.PERMISSION.fits(clause):
            is_aside = frames.SIDE_USE.fits(clause) and not frames.FOR_PATCHES.fits(clause)
            return {"side-permission" if is_aside else "permission"}
    if _seems_to_refuse(clause, placement):
        claims = reach_of_refusal(clause)
        return {"loose-ban"} if claims & BANS else claims - {"limit"}
    return set()


def _is_on_ai_as_author(clause: str, placement: Placement) -> bool:
    if has("WE DO_NOT USE AI", clause):  # That describes the maintainers, and binds nobody.
        return False
    if placement.about_ai:
        return True
    names_work = has("[WORK CODE SEND USE HERE NAMED WE YOU] | AI [MADE STUFF] | [MADE STUFF] BY? AI", clause)
    is_on_topic = names_work or has("^ NO AI COMMA", clause) or not has("WORD", clause)
    return is_on_topic and frames.AI_AS_AUTHOR.fits(clause)


def _seems_to_refuse(clause: str, placement: Placement) -> bool:
    if not (placement.to_contributors and has("[NOT NO DO_NOT NOT_TO]", clause) and frames.AI_WRITTEN.fits(clause)):
        return False
    is_on_topic = placement.about_ai or has("[WORK SEND HERE WE YOU] | CODE .* [NOT_TO NOT] WORD+ $", clause)
    return is_on_topic and not frames.NOT_A_REFUSAL.fits(clause)


def _refuses_agents(clause: str, placement: Placement) -> bool:
    if placement.to_agents or not has("AGENT | UNATTENDED", clause):
        return False
    is_refusal = placement.about_ai and frames.REFUSAL.fits(rewrite("AGENT", "AI", clause))
    return is_refusal or frames.AGENT_REFUSED.fits(clause)


def _sends_agents_away(tags: str, placement: Placement) -> bool:
    """Whether the sentence tells an agent to do no work here at all."""
    if not has("[DO_NOT NOT_TO REFUSE NO]", tags) or has("[NARROWER EXCEPT BEFORE] | IF (?! YOU? [AI AGENT])", tags):
        return False
    return (placement.to_agents or frames.AGENT_ADDRESSED.fits(tags)) and frames.AGENT_SENT_AWAY.fits(tags)


def _outside_guide(claims: set[Claim], clause: str) -> set[Claim]:
    """Those claims that are rules of this project, and not descriptions of its product."""
    if not claims or has(
        "YOU HERE | TOPIC | ^ TOOL (?! LIKE) | SUCH TOOL | [TOOL WORD] THAT REFUSE | TOOL THAT", clause
    ):
        return set()
    if has("IF AI [MADE USE THING]* REFUSE", clause):  # "projects where AI is banned"
        return set()
    if frames.OWN_CONTRIBUTIONS.fits(clause):
        return claims if has("WORK", clause) else claims - {"loose-ban"}
    is_plain = not has("(?: WORD [^WORD]*){3}", clause) and frames.OWN_BAN.fits(clause)
    is_order = has("[REFUSE NOT_TO DO_NOT MUST ONLY] | NO AI [POLICY HERE]", clause)
    return claims & {"ban", "total-ban"} if is_plain and is_order else set()


def _may_set_duties(tags: str, placement: Placement) -> bool:
    if placement.about_ai:
        return True
    if placement.to_contributors:
        return placement.near_ai and not has("TOPIC", tags)
    if placement.to_agents and frames.AGENT_DUTY.fits(tags):
        return True
    is_rule = has("[MUST DISCLOSE ACCEPT REFUSE]", tags) and not has("YOU HERE | TOPIC | PRODUCT", tags)
    return is_rule and has("WORK | DISCLOSE", tags) and frames.AI_AS_AUTHOR.fits(tags)


def _duties(tags: str) -> set[Claim]:
    tags = rewrite("[REVIEW UNDERSTAND] (?= [^COMMA]{0,12} POLICY)", "WORD", tags)  # "read our policy"
    tags = rewrite("EVEN (?! .* MUST) .*", "", tags)  # "even if you understand it"
    claims: set[Claim] = {duty for duty, frame in frames.DUTIES.items() if frame.fits(tags)}
    if (
        frames.NO_DISCLOSURE.fits(tags)
        or forbids_disclosure(tags)
        or ("no-ai-coauthor" in claims and not has("DISCLOSE", tags))
    ):
        claims.discard("disclosure")
    return claims or ({"limit"} if frames.OTHER_LIMIT.fits(tags) and not has("POLICY", tags) else set())
