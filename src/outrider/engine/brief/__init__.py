"""What an agent must be told before it starts."""
