"""Sentences by which somebody takes an issue, or is given it."""

import re

from outrider.engine.scout.vocabulary import plain_words

__all__ = ["announces_claim", "is_claim"]

_IT = r"(?:th(?:is|at)|it|the (?:issue|bug|task|feature|fix|problem|implementation))\b"
_A_FIX = r"(?:(?:an?|the|my) )?(?:\w+ )?(?:pr|pull request|fix|patch)\b"
_ADVERBS = (
    r"(?: (?:also|just|already|currently|now|still|really|actively|gladly|happily|please|go ahead and|try (?:to|and)"
    r"|(?:take|have) a look and|(?:look into|investigate) (?:it|this) and))*"
)
# "This" must be the issue itself, and not the start of "this into account" or "this is out of scope".
_THIS_ISSUE = rf"{_IT}(?! (?:back|as|that|to|from|into|by|locally|you|is|was|would|will|means|needs|opportunity|out)\b)"
_AT_THE_END = r"(?: (?:one|issue|up|on|over|now|right now|today|myself|too))*(?=\W*$|[,;:!(]| -| and\b)"
_WILLING = (
    r"\b(?:i|we)(?:'ll| will| (?:plan|intend|volunteer) to)",
    r"\bi(?: can| could|(?:'d| would| want| wish)(?: like| love)? to)",  # "We could fix it" is only a suggestion.
    r"\b(?:(?:can|could|may|shall) i|mind if i|let me|(?:happy|glad|keen|like|love|ready|planning|going) to|gonna)",
    r"(?:^|\band )will",
)
_DO_THE_WORK = (
    rf"(?:work on|(?:get )?start(?:ed)?(?: work(?:ing)?)? on|contribute(?: to)?) (?:{_IT}|{_A_FIX}|\w+\W*$)",
    rf"(?:take(?: on| up| over| care of)?|pick(?: up)?|tackle|attempt|handle|grab|own) {_THIS_ISSUE}",
    rf"(?:fix|implement|solve|resolve) {_THIS_ISSUE}",
    rf"(?:open|submit|send|create|raise|prepare|make|push|draft|write|put (?:up|together)|look into) {_A_FIX}",
    rf"take a (?:stab|shot|crack|swing)|have a (?:go|crack)|give {_IT}(?: one| issue)? a (?:shot|go)",
    r"(?:be|get) assigned|claim (?:this|it)\b|(?:try|do) this (?:one|issue|task)\b",
    rf"have {_A_FIX} (?:up|out|ready|soon|shortly|by|in a)\b|do (?:it|this)(?: myself)?\W*$",
    r"help (?:out )?(?:with|on) this (?:one|issue)|(?:submit|send|push) something",
    r"give this (?:one|issue) a try|work on \w+ing\b",
)
_DOING_THE_WORK = (
    rf"(?:working on|taking(?: over| care of)?|picking(?: up)?|tackling|claiming|fixing|implementing) {_THIS_ISSUE}",
    rf"(?:working on|preparing|drafting|writing|putting together|looking into|finishing|halfway through|on) {_A_FIX}",
    rf"on it\b|on this{_AT_THE_END}|work on {_IT}",
)
_FIRST_PERSON = (
    # I'd like to work on this.
    rf"(?:{'|'.join(_WILLING)}){_ADVERBS} (?:{'|'.join(_DO_THE_WORK)})",
    # I'm working on a fix.
    rf"\b(?:i|we)(?:'m|m| am|'re| are|(?:'ve| have)? (?:been|started|begun)){_ADVERBS} (?:{'|'.join(_DOING_THE_WORK)})",
    # Picking this up. On it!
    rf"^(?:started |currently |already )?(?:working on|starting on|taking|picking|claiming|grabbing|tackling|fixing)"
    rf" (?:up )?(?:{_IT}{_AT_THE_END}|{_A_FIX})",
    r"^(?:on it|mine|i(?:'ve)? got (?:this|it covered)|leave (?:it|this) (?:to|with) me"
    r"|i volunteer|claiming|sign me up|put me down for this|i call this)"
    rf"{_AT_THE_END}",
    rf"^(?:taking a (?:stab|shot|crack)|started (?:work )?on {_IT}(?= yesterday| last|{_AT_THE_END}))",
    r"^this(?: one)?(?:'s| is) mine",
    r"\b(?:pr|pull request|patch) to follow\b|\b(?:have|got) a (?:fix|patch) locally|\bplease assign\W*$",
    # I am interested in fixing this.
    rf"\binterested in (?:working on|taking|fixing|tackling|resolving|solving|implementing|picking up) {_IT}",
    # I've opened a PR. I have a fix ready.
    rf"(?:\b(?:i|we)(?:'ve| have)?|^|\band){_ADVERBS} ?"
    rf"(?:(?:opened|submitted|created|raised|sent|made|issued|put (?:up|out)) {_A_FIX}|addressed {_IT}.{{0,12}}\bpr\b)",
    rf"\b(?:i|we)(?:'ve| have)(?: got)? {_A_FIX} "
    r"(?:(?:almost |nearly )?ready|in progress|in the works|on (?:a|my) (?:branch|fork))",
    rf"\b(?:i|we)(?:'ve| have)(?: got)? a (?:branch|draft) (?:with|for) (?:{_A_FIX}|{_IT})",
    rf"\bmy \w+ is working on {_IT}",
    r"\b(?:pr|pull request) is (?:up|open|ready)\b",
    r"\b(?:pr|pull request|fix|patch) (?:is )?(?:incoming|coming (?:soon|shortly|up)|on (?:the|its) way|in progress)",
    # Please assign this to me.
    rf"\bassign(?:ed|ing)? (?:{_IT}(?: issue| one| task)? )?(?:to )?(?:me|myself)\b",
    r"\bself[- ]assign(?:ed|ing)\b|我来(?:修|做|处理|认领|试)|认领|je m'en occupe|ich übernehme das|me encargo",
)
# `/assign`, `.take` and `@anybot claim` are how assignment bots are asked.
_COMMAND = (
    r"^(?:[/.!#]|@[\w\[\]-]+:? /?)(?:assign(?:[- ]me| @\S+)?|self-?assign|claim|take(?:[- ]issue)?|attempt|start|dibs)"
    r"(?: #?\d+)?\W*$|^(?:take|claim(?:ed)?)\W*$|^(?:i call )?dibs\b|^/(?:assign|claim|attempt)\b"
)
_ANNOUNCEMENTS = (
    # Assigned to @ann.
    r"\b(?:(?<!un-)assign(?:ed|ing)(?: (?:this|the|it)(?: issue| one| task)?)?(?: to)?|(?:claimed|taken|picked up) by"
    r"|being worked on by|reserved for):? (?:@\w|you\b)",
    # @ann is working on this.
    r"@[\w-]+,? (?:is|has been|has|was|you've been|you have been|you have|you are|you're) (?:now |currently |already )?"
    r"(?:assigned|claimed|working on (?:this|it|a (?:fix|pr)))\b",
    # It's yours! This issue is claimed.
    r"\b(?:it's|it is|this one's|this one is|this is|the issue is|all) yours\W*(?:$|@)",
    r"\bthis (?:issue |one )?(?:is|has been) (?:already |currently |now )?(?:claimed|being worked on|taken\W*$)",
)
# Trying the alternatives only where a word starts makes the search several times faster.
_CLAIM = re.compile(rf"(?:^|\b(?=\w))(?:{'|'.join(_FIRST_PERSON)})|{_COMMAND}")
_ANNOUNCEMENT = re.compile("|".join(_ANNOUNCEMENTS))
_ABOUT_OTHERS = re.compile(
    r"\b(?:are you|you still|anyone|anybody|someone|nobody|no one|not|never|how|unlikely|don't think)\b[^,]*$"
    r"|\b(?:you|they)(?:'d| would|'re| are)? $|\b(?:is|if we are|we'd|we would) $"
)
_UNCERTAIN = re.compile(r"\b(?:if|once|until|unless|before|when|not|no longer|previously|comment|get|be)\b|n't\b")


def is_claim(sentence: str) -> bool:
    """Return whether the writer takes the issue, as in "I'll take this". "Is anyone on it?" is no claim."""
    words = plain_words(sentence)
    for found in _CLAIM.finditer(words):
        lead = words[max(0, found.start() - 30) : found.start()]
        if found[0].startswith("assign") or not _ABOUT_OTHERS.search(lead):  # "Can you assign me?" is a claim.
            return not lead.endswith(("not ", "n't "))
    return False


def announces_claim(sentence: str) -> bool:
    """Return whether a bot, a banner or a maintainer says that somebody has the issue, as in "Assigned to @ann"."""
    words = plain_words(sentence)
    found = _ANNOUNCEMENT.search(words)
    if found is None or words.endswith("?"):
        return False
    return not _UNCERTAIN.search(words[: found.start()])
