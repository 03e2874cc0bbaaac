"""Reading what a person typed: which sentences are their own, and which are meant to last."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from outrider.engine.learn.meanings import Meaning, meaning, topics, word_list

__all__ = ["INSTRUCTION_FILE", "TypedMessage", "TypedSentence", "read_message"]

Force = Literal["request", "hint", "directive", "standing"]
"""How surely a sentence is a rule. A `request` asks for one thing to be done. A `hint` has the form of a rule, as in
"only show it in the feed". A `directive` tells how to work, and a `standing` one was said to hold from now on."""

_MAX_MESSAGE = 800
"""A longer message is a brief or a template. Only what it asks to have remembered is read."""
_MAX_SENTENCE = 200
_SHORT_MESSAGE = 3

_FILE = r"@?[\w./-]{0,80}(?:AGENTS?|CLAUDE|GEMINI|CONVENTIONS|copilot-instructions)\.md|\.cursorrules"
INSTRUCTION_FILE = re.compile(_FILE, re.IGNORECASE)
_RULE_BOOK = rf"`?(?:{_FILE}|(?:your|the project) (?:memory|memories|instructions|rules)|memory)`?"
# "add this as a learning to AGENTS.md", "update CLAUDE.md", "remember this for next time"
_KEEP_THIS = (
    r"(?:(?:add|put|write|save|note|record|document|store|mention)"
    r"(?: (?:this|that|it|these|down|as|an?|the|new|learnings?|lessons?|rules?|notes?|instructions?|reminder)){0,5}"
    rf" (?:to|in|into) (?:the )?{_RULE_BOOK}(?: file)?"
    rf"|(?:update|extend) (?:the )?{_RULE_BOOK}(?=[:,] | (?:to (?:say|instruct|note|state)|that|and add|with the rule))"
    r"(?: to (?:say|instruct|note|state)| and add (?:an? )?(?:instruction|rule|note|remark)s?| with the rule)?"
    r"|(?:remember|memori[sz]e) (?:this|that|it)(?= ?[:.!—–-]|,? (?:for|in|from|please|going)|$)"
    r"|keep (?:this|that) in mind|make (?:this|that|it) a rule|note for the future)"
    r"(?: (?:as well|too|please|for (?:next time|the future|future \w+)|in (?:the )?future|from now on|going forward))*"
)
_FROM_NOW_ON = r"from now on|going forward|in (?:the )?future|next time|as a (?:general )?rule"
# These three are slow to compile and seldom needed, so they stay text.
# "add to AGENTS.md: never use npm"
_KEEP_THEN_LESSON = rf"(?i){_KEEP_THIS}(?: ?[:,—–-]+ ?| that | to (?=always|never))(?P<lesson>.+)"
# "never use npm, and remember this"
_LESSON_THEN_KEEP = rf"(?i)(?:(?P<lesson>.+?)(?:,| [—–-]| and) )??(?:(?:and|also|please|so) )*{_KEEP_THIS}"
# "from now on use pnpm", "remember: we use pnpm", "use pnpm going forward"
_LASTING = re.compile(
    rf"(?i)(?:{_FROM_NOW_ON}|for future reference|remember(?: that)?(?! to)|rule|lesson)[,:]? (?P<after>.+)"
    rf"|(?P<before>.+?),? (?:{_FROM_NOW_ON})"
)
_ASKS_TO_KEEP = rf"(?i){_KEEP_THIS}"
_LASTING_CLUES = ("remember", "memor", ".md", "rule", "lesson", "mind", "future", "from now", "forward", "next time")
"""Every sentence that asks to be remembered holds one of these, and looking for them is cheap."""
_MEMORY_SHORTCUT = re.compile(r"<user-memory-input>\s*(.*?)\s*</user-memory-input>", re.DOTALL)

_PASTED = re.compile(
    r"\s*(?:```|[$❯>#|<\[{/(⚠✗✖×]|FAIL|WARN|--- |Traceback|Operation stopped|outrider\b|npm (?:WARN|ERR|warn)"
    r"|(?:hint|note|help): |\w*(?i:error|fatal|panic|warning|warn|exception)\b.{0,20}:)| {4}|\t"
)
_FILE_AND_LINE = re.compile(r"\.\w{1,4}[:(]\d")
_TOOLS_VOICE = re.compile(r"(?:is|are|been) deprecated|will be removed in|for more (?:info|details)|learn more")
_INTRODUCES_PASTE = re.compile(
    r"(?i):$|\b(?:this|these|following) (?:\w+ )?(?:warning|error|message|output|comment)s?\W*$"
)
_QUOTATION = re.compile(r'(?sm)^["“].{0,2000}?["”](?=$| [—–-] )')
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)\s+")
_LEAD_IN = re.compile(
    r"(?i)(?:(?:no|nope|ok|okay|yes(?: please)?|yeah|oh|hey|wait|again|stop|note|reminder|important|wrong|actually"
    r"|great|thanks)"
    r"(?:[,.!:]+| *[—–-] ) *"
    r"|(?:and|also|but|so|now|then|please|just|let'?s|(?:can|could|would) (?:you|we)|I (?:said|told you)(?: to)?)"
    r"\b[,:]? *|(?P<reminder>you forgot|do ?n[o'’]?t forget|remember) to "
    r"|(?!remember|rule|lesson)(?:[a-z]+ ){0,2}[a-z]+: (?=never|always|do ?n|use|please))++"
)
_PROHIBITION = re.compile(r"(?i)^(?:I do ?n[o'’]?t want you to|(?:you|we) (?:should|must) ?n[o'’]?t) ")
_ADDRESS = re.compile(r"(?i)^you (?:should|must|need to|have to) ")
_TAIL = re.compile(r"(?i)(?:,? (?:please|again|thanks|I said|I told you))?[ .!?;]{0,9}$")
_QUESTION = re.compile(r"(?i)(?:what|why|how|when|where|which|who|is|are|was|does|do (?:we|you)|did|should\w*)\b")
_NO_SUBJECT = r"(?!(?:i|it|the|this|that|there|they|if|we|you|yes|no)\b)"
_AFTER_NO = (
    "such|module|space|need|i|it|this|that|we|you|the|man|dude|dice|luck|change|changes|difference|problem|worries"
    "|output|error|errors|idea|way|good|thanks|longer|still|just|not|wait|sorry"
)
"""After "no", these make a report or an answer, and not a ban."""
_DIRECTIVE = re.compile(
    r"(?i)(?:(?:we|you) (?:should |must )?)?(?:never(?! ?mind)|always|avoid|prefer|stop \w+ing"
    r"|do ?n[o'’]?t(?! (?:have|think|know|see|worry|understand|get|mind|need to|even))"
    # A longer "use …" is mostly about the task at hand, unless it names what not to use.
    r"|use(?=(?: (?!the )\S+){1,2}$|.*\b(?:not|never|instead|rather)\b)|(?<=we )use"
    rf"|no(?! (?:{_AFTER_NO})\b)|(?:this|the|our) (?:project|repo\w*|codebase) uses)\b"
    rf"|leave .* alone$|{_NO_SUBJECT}(?:\S+ ){{1,3}}(?:should(?! be )|must) |{_NO_SUBJECT}[\w.-]+,? not [\w.-]+$"
    r"|(?:when|whenever|before|after) \w+ing\b[^,]*, (?:always|never|use|do ?n[o'’]?t) "
)
_HINT = re.compile(
    rf"(?i)(?:only|use|make sure)\b|{_NO_SUBJECT}[a-z]+ .*(?:\b(?:instead of|before|after) |, not )"
    rf"|{_NO_SUBJECT}(?:\S+ ){{1,3}}(?:(?:is|are) (?:always|never)|should be) "
)
_HABITS = (
    "use|run|commit|push|merge|rebase|amend|squash|edit|modify|change|touch|update|add|write|create|delete|remove|ask"
    "|check|read|test|mock|import|put|keep|leave|follow|prefer|skip|ignore|hide|swallow|hard-?code|include|call|name"
    "|format|lint|install|sign|verify|start|work|assume|guess|disable|suppress|cast|mention|reply|answer|respond|do"
)
"""The verbs of how one works. "Always show the sidebar" and "never charge twice" are about the product."""
# These state a rule outright: "always …", "never …" and "use X, not Y".
_OUTRIGHT = re.compile(
    rf"(?i)(?:we (?:should |must )?)?(?:always|never) (?:ever |\w+ly )?(?:{_HABITS}) "
    r"|use (?!the )[^,]+(?:, not|,? never) (?!.*\b(?:for|in|on) the )|do ?n[o'’]?t (?:ever|.*, (?:always|never)) "
)
_INVOKES = re.compile(
    r"(?i)use (?!.*\b(?:not|never|instead)\b).*\b(?:skill|sub-?agent|agent|mode|opus|sonnet|haiku|gpt)s?\b"
)
"""It chooses a means for the task at hand."""
_PURPOSE = re.compile(r"(?i)\b(?:so|to|because|might|may|can|will)\b.* in (?:the )?future$")
"""In "add a test so that it does not break in the future", the future is the purpose and not the scope."""
_STATES_FACT = re.compile(r"(?i)(?:remember(?:[,:]| that)|from now on,?|going forward,?)(?: \S+){4}")
_PASSING = re.compile(r"(?i)\b(?:i|you|we['’]re|was|were|had|did|will|may|might|still|currently|already)\b")
"""What is about a person, the past or the present moment is no lasting fact."""
_ORDER = re.compile(r"(?i)(?:run|write|add|put|keep|ask|check|read|update|name|call|commit|create|follow|test|format) ")
_PARTICULAR = re.compile(
    r"://|[{}\[\]]|:(?:$| )|#\d|\b(?!UTF|ISO|SHA|RFC|AES|PEP)[A-Z]{2,}-\d+|\b(?=[a-f]*\d)[\da-f]{7,40}\b"
    r"|(?i:\b(?:PR|MR|pull request|issue|ticket|line|step|phase|option|task|item|number) \d"
    r"|\b(?:for now|yet|this time|today|right now|just (?:this )?once|for the moment|until|above|below)\b"
    r"|\bthis (?:PR|task|one|session|branch|ticket|issue|fix|change|case|file|function|test|page)\b)"
)
_POINTS_BACK = re.compile(
    r"(?i)(?:\S+ ){0,3}(?:it|this|them|these|those|here|there|(?<!sure )that(?! (?:are|have|do|can|we|\w+s)\b))\b"
    r"(?! (?:project|repo|codebase))|.* (?:it|this|that|them|these|those)$"
    r"|.*\bthe (?:first|second|third|other|previous|last|same|old|new) (?:one|approach|way|option|version|idea)\b"
)
"""It refers to something in the conversation, as "never do that" does."""
_POLITE = re.compile(r"(?i)\b(?:please|let'?s|(?:can|could) (?:you|we))\b")


class TypedSentence(NamedTuple):
    text: str
    """Without its lead-in, and without the words that ask to have it remembered."""
    meaning: Meaning
    force: Force
    is_particular: bool
    """It is about one pull request, one moment or the like."""
    is_general: bool
    """It can be understood without the conversation, and it does not merely hold the agent back from one task."""

    @property
    def is_general_order(self) -> bool:
        return self.force in ("directive", "standing") and self.is_general


class TypedMessage(NamedTuple):
    sentences: Sequence[TypedSentence] = ()
    asks_to_keep: bool = False
    """It asks to have something remembered, and does not say what."""
    own_text: str = ""
    """The words that are not pasted, unless the message is a long one."""


def read_message(text: str, *, is_rebuke: bool, follows_work: bool) -> TypedMessage:
    """Return the sentences that may be rules or requests.

    `is_rebuke` says that it came with a rejection, and `follows_work` that the agent had already done something.
    """
    is_long = len(text) > _MAX_MESSAGE
    if is_long and not _may_be_lasting(text):
        return TypedMessage()
    own = _own_text(text)
    parts = _split(own)
    if is_long or _TOOLS_VOICE.search(text.lower()):
        message = _lasting_only(parts)
    else:
        message = _read_parts(parts, is_rebuke=is_rebuke, follows_work=follows_work)._replace(own_text=own)
    return message


def _lasting_only(parts: Sequence[str]) -> TypedMessage:
    message = _read_parts(list(filter(_may_be_lasting, parts)), is_rebuke=False, follows_work=False)
    return message._replace(sentences=[sentence for sentence in message.sentences if sentence.force == "standing"])


def _may_be_lasting(text: str) -> bool:
    return any(map(text.lower().__contains__, _LASTING_CLUES))


def _asks_to_keep(text: str) -> bool:
    return _may_be_lasting(text) and bool(re.search(_ASKS_TO_KEEP, text))


def _own_text(text: str) -> str:
    """Return a message without quotations, and only up to the first line that looks pasted."""
    lines = []
    text = _MEMORY_SHORTCUT.sub(r"Remember this: \1", text)
    for line in filter(str.strip, _QUOTATION.sub("", text).splitlines()):
        if _PASTED.match(line) or _FILE_AND_LINE.search(line):
            break
        lines.append(line)
        if _INTRODUCES_PASTE.search(line[-50:]) and not _asks_to_keep(line):
            break
    return "\n".join(lines).replace(":\n", ": ")


def _split(text: str) -> list[str]:
    parts = [part for line in text.splitlines() for part in _SENTENCE_END.split(line)]
    return [re.sub(r"^\s*(?:[-*—–] |\d+\. )?", "", part).strip() for part in parts]


def _read_parts(parts: Sequence[str], *, is_rebuke: bool, follows_work: bool) -> TypedMessage:
    is_reply = (follows_work or is_rebuke) and len(parts) <= _SHORT_MESSAGE
    sentences: list[TypedSentence] = []
    asks_to_keep = False
    for part in parts:
        text, force = _read_sentence(part[: _MAX_SENTENCE + 1], is_reply=is_reply)
        if _asks_to_keep(text):
            asks_to_keep = True
        elif _is_wish(part, text, force, stands_out=is_rebuke or len(parts) == 1):
            sentences.append(_sentence(text, force))
    message = TypedMessage([sentence for sentence in sentences if sentence.meaning])
    return _with_kept_directives(message) if asks_to_keep else message


def _is_wish(whole: str, text: str, force: Force, *, stands_out: bool) -> bool:
    """In a message of several sentences, a plain request counts only if it is put as one."""
    if len(whole) > _MAX_SENTENCE:
        return False
    return force != "request" or bool((stands_out or _POLITE.search(whole)) and not _QUESTION.match(text))


def _with_kept_directives(message: TypedMessage) -> TypedMessage:
    """In "Use UUIDs. Remember this." the request is about the directive beside it."""
    kept = [sentence._replace(force="standing") for sentence in message.sentences if sentence.force != "request"]
    return TypedMessage(kept) if kept else TypedMessage(asks_to_keep=True)


def _read_sentence(part: str, *, is_reply: bool) -> tuple[str, Force]:
    text, is_reminder = _core(part)
    is_asked = part.endswith("?")
    if (lesson := _lesson_in(text)) and not (is_asked and text.lower().startswith("remember")):
        return lesson, "standing"
    if is_reply and _OUTRIGHT.match(text) and not is_asked:
        return text, "standing"
    return text, "directive" if is_reminder else _force_of(text)


def _force_of(text: str) -> Force:
    if _INVOKES.match(text):
        return "request"
    if _DIRECTIVE.match(text):
        return "directive"
    return "hint" if _HINT.match(text) else "request"


def _core(sentence: str) -> tuple[str, bool]:
    """Return a sentence without its lead-in and its ending, and whether the lead-in was a reminder."""
    lead_in = _LEAD_IN.match(sentence)
    text = _TAIL.sub("", sentence[lead_in.end() :] if lead_in else sentence)
    return _ADDRESS.sub("", _PROHIBITION.sub("do not ", text)), bool(lead_in and lead_in["reminder"])


def _lesson_in(text: str) -> str:
    """Return the lesson of a sentence that says that it should last, or nothing."""
    if not _may_be_lasting(text):
        return ""
    if found := re.match(_KEEP_THEN_LESSON, text):
        return _core(found["lesson"])[0]
    if found := re.fullmatch(_LESSON_THEN_KEEP, text) or _LASTING.fullmatch(text):
        lesson = _core(next(filter(None, found.groups()), ""))[0]
        return lesson if _is_lesson(lesson, text) else ""
    return ""


def _is_lesson(lesson: str, sentence: str) -> bool:
    """Tell an order or a lasting fact from a plan, such as "in the future we may add a cache"."""
    if _PURPOSE.search(sentence):
        return False
    if _DIRECTIVE.match(lesson) or _HINT.match(lesson) or _ORDER.match(lesson):
        return True
    return bool(_STATES_FACT.match(sentence)) and not _PASSING.search(lesson)


def _sentence(text: str, force: Force) -> TypedSentence:
    found = meaning(text)
    is_particular = bool(_PARTICULAR.search(text))
    only_restrains = all(term.startswith("!") for term in found) and topics(found) <= word_list("restraint")
    is_general = not (is_particular or only_restrains or _POINTS_BACK.match(text)) and " " in text
    return TypedSentence(text, found, force, is_particular, is_general)
