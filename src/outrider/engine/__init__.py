"""Pure decisions: no file, network, clock, randomness or environment."""
