"""Whether a patch shows that an AI made it. That is for maintainers, whose checks also meet people's own work."""

import re
from collections.abc import Sequence

from outrider.engine.check.conditions import check_conditions
from outrider.engine.check.pull_request import Draft

__all__ = ["sign_of_ai"]

_COAUTHOR = re.compile(r"(?im)^[ \t]*co-authored-by:(.*)$")


def sign_of_ai(draft: Draft, authors: Sequence[str]) -> str | None:
    """Return a sentence that quotes the sign, or None. It is a disclosure, or an AI tool as an author or co-author."""
    # A person may be called Claude or Jules, so names are held to the stricter rule for trailers.
    texts = [_COAUTHOR.sub("", text) for text in (draft.description or "", draft.title or "", *draft.commit_messages)]
    (said,) = check_conditions(["disclosure"], None, texts, ())
    if said.status == "met":
        return said.detail
    for author in dict.fromkeys((*_COAUTHOR.findall(draft.text), *authors, draft.login)):
        (named,) = check_conditions(["no-ai-coauthor"], None, [f"Co-authored-by: {author.strip()}"], ())
        if named.status == "broken":
            return f"It names {author.strip()} as an author."
    return None
