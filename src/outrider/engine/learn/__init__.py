"""What an agent keeps getting wrong: events become steps, steps show incidents, and those that recur are findings."""
