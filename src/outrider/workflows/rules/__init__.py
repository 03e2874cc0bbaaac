"""What are this repository's rules, and from which commit? Every command asks here, so all give one answer.

`one_tree` reads one copy of the rules, `copies` joins several, and `inherited` adds what its owner or parent says.
"""

from outrider.workflows.rules.copies import clone_rules, folder_rules, github_rules, tightened
from outrider.workflows.rules.one_tree import RepoRules

__all__ = ["RepoRules", "clone_rules", "folder_rules", "github_rules", "tightened"]
