"""Reading what a guide says about pull requests at all."""

import re

from outrider.engine.policy.markup import Block
from outrider.engine.policy.places import Kind
from outrider.engine.policy.verdict import Evidence, PullRequestRule

__all__ = ["read_pull_request_rules"]


def read_pull_request_rules(path: str, blocks: list[Block], kind: Kind) -> tuple[PullRequestRule, ...]:
    rules = []
    for block in blocks:
        for sentence in block.sentences if "pull requests" in block.source else ():
            quote = Evidence(path, sentence.line, sentence.text, ("pull-requests",))
            if re.search(r"not (?:take|accept) pull requests\.", sentence.text):
                rules.append(PullRequestRule("no-pull-requests", quote))
            elif found := re.search(r"only \w+ pull requests for issues labell?ed (.+)\.", sentence.text):
                rules.append(PullRequestRule("accepted-issue", quote, (found[1],)))
    return tuple(rules)
