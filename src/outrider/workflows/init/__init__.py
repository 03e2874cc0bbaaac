"""Setting outrider up in the agents that the user already has."""
