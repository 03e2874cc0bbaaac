"""Learning from the logs of an agent: the findings, and their review."""
