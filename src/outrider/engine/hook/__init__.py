"""Reading the tool calls of an agent, to find the ones that would write to GitHub."""
