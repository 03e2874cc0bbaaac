"""From a repository's issues to a shortlist: what to leave out, how to rank the rest, and what is similar."""
