"""Whether a description or a commit message says that AI was used for this work.

A template's own words say nothing: its comments, headings, questions, instructions and unticked boxes.
"""

from collections.abc import Iterator

from outrider.engine.check.patterns import Regex

__all__ = ["find_disclosure"]

_TOOL = (
    r"(?:\b(?:claude(?: code)?|copilot|chatgpt|gpt-?\d\S{0,8}|codex|gemini|aider|opencode|windsurf|openhands|deepseek"
    r"|cline|qwen|grok|junie|kiro|sonnet|opus|(?-i:Cursor|Devin|Amp|Jules|Goose))(?!\w)"
    # A surname makes it a person.
    r"(?-i:(?! (?!Code|Opus|Sonnet|Haiku|Pro|Flash|Agent|Chat|Desktop|Max|Coder|Workspace|Composer)[A-Z][a-z]+\b)))"
)
# Without "AI", these words name an author only after an article, and not as in "a model of the cache".
_AUTHOR = (
    r"(?:\b(?:an?|my|our) (?:(?:autonomous|automated|coding|code|large|local) )?(?:agent|model|assistant|chatbot)\b"
    r"(?! (?:of|that|which|class|field|instance|string|name|file|id)\b))"
)
_AI = (
    r"(?:\b(?:(?-i:AI)|A\.I\.|llms?|genai|generative ai|language model|artificial intelligence"
    rf"|ai(?=[- ](?:assist|tool|gen))|coding (?:agent|assistant))(?!\w)|{_TOOL}|{_AUTHOR})"
)
_MADE = (
    r"(?:generated|written|wrote|drafted|authored|created|made|produced|prepared|developed|implemented|assisted"
    r"|assistance|help|helped|aid|built|coded|done|suggested|paired|opened|submitted)"
)
_WORK = (
    r"(?:change|patch|code|pr|pull|contribution|commit|fix|work|test"
    r"|implementation|description|and|with|using|by|but|in)"
)
_STATES_USE = Regex(
    rf"\b{_MADE}\b.{{0,40}}\b(?:with|by|using|from|of|via)\b.{{0,30}}{_AI}",
    rf"\b(?:(?:I|we)(?:'ve)? (?:\w+ )?(?:used|asked|prompted|had)|^\W*(?:x\W+)?used|^\W*using)\b.{{0,30}}{_AI}",
    rf"{_AI}.{{0,40}}\b(?:(?:was|were|been) (?:used|involved)|wrote|drafted|helped|assisted|authored"
    r"|(?:generated|made|produced|implemented|did|suggested|prepared) (?:the|this|these|most|some|all|part))\b",
    rf"{_AI}[- ](?:assisted|assistance|generated|authored|written)(?: ?[^\w\s]|$| {_WORK})",
    rf"{_AI}[- ](?:disclosure|usage|use|used|tools?(?: used)?)\W*[:—-]\W*\w",
    rf"\bI(?: am|'m) {_AI}|\bvibe.?coded\b",
    r"^(?:ai-)?(?:assisted|generated)-(?:by|with): *\S",
    ignore_case=True,
)
_DENIES = Regex(
    rf"\b(?:no|not|without|never|\w+n't)\b(?: \w+){{0,4}} {_AI}",
    rf"{_AI}[^.]{{0,30}}(?::\W*(?:no|none|n/a)\b|\b(?:was|were)(?: not|n't) (?:used|involved))",
    ignore_case=True,
)
_GENERAL = Regex(
    r"^\W*(?:x\W+)?(?:please|if|when|where|any|all|disclose|state|mark|tick|check|select|choose|describe|list|say|tell"
    r"|indicate|mention|name|note (?:if|whether|any))\b(?! of | (?:the |this )?\w+ (?:was|were) )",
    r"\b(?:you|your|whether|must|e\.g)\b|\b(?:is|are|be) (?:\w+ )?(?:welcomed?|allowed|accepted|permitted|fine|ok|okay"
    r"|encouraged|discouraged|required|disclosed|labell?ed|marked|closed|rejected|banned|prohibited)\b",
    r"\bwe (?:welcome|accept|allow|require|ask|expect)\b|\bif (?:I|any|\w+ (?:was|were))\b",
    r"\b(?:read|follow\w*|agree\w*|understand)\b.{0,50}\b(?:policy|guidelines?|rules)\b",
    ignore_case=True,
)
_OWN_STATEMENT = Regex(
    r"^\W*(?:x\W+)?(?:(?:I|we) (?:used|wrote)|this \w+(?: request)? (?:was|is)|(?:generated|written) with)\b",
    ignore_case=True,
)
_ASKS_ABOUT_AI = Regex(rf"{_AI}.*(?:\?|:\W*$)|^(?:#|\*\*).*{_AI}", ignore_case=True)
_AFFIRMS = Regex(rf"^\W*(?:x\W+)?(?:yes\b(?! ?[/|])|{_TOOL})", ignore_case=True)
_UNTICKED = Regex(r"^\W*\[ ?\]")
_PERSONAL_TRAILER = Regex(r"^(?:co-authored|signed-off|reviewed|reported|suggested|helped)-by:", ignore_case=True)
_HIDDEN = Regex(r"<!--[\s\S]*?(?:-->|\Z)")
_SENTENCE = Regex(r"(?:[^.;?]|\.(?=\S)){1,300}\??")


def find_disclosure(text: str) -> str | None:
    """Return the first sentence that says so, or None."""
    question = ""
    for sentence in _sentences(text):
        if _is_disclosure(sentence):
            return sentence
        if question and _AFFIRMS.search(sentence) and not _DENIES.search(sentence):
            return f"{question} {sentence}"
        if _ASKS_ABOUT_AI.search(sentence):
            question = sentence
        elif not _GENERAL.search(sentence):
            question = ""
    return None


def _sentences(text: str) -> Iterator[str]:
    for line in _HIDDEN.compiled.sub("", text).replace("’", "'").splitlines():
        if not _UNTICKED.search(line) and not _PERSONAL_TRAILER.search(line):
            yield from filter(None, map(str.strip, _SENTENCE.captures(line)))


def _is_disclosure(sentence: str) -> bool:
    if sentence.startswith("#") or sentence.endswith(("?", ":")) or _DENIES.search(sentence):
        return False
    if _GENERAL.search(sentence) and not _OWN_STATEMENT.search(sentence):
        return False
    return bool(_STATES_USE.search(sentence))
