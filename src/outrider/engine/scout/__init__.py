"""Which issue is worth doing: what to leave out, how to rank the rest, and which issues are similar."""
