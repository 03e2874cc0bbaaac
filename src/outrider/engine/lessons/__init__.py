"""What an agent keeps getting wrong: events become steps, steps show incidents, and incidents that recur are findings."""
