"""The events and answers of the agents' clients, and the tool calls that would write to GitHub."""
