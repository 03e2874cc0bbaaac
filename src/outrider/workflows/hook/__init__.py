"""The hook for Claude Code: finding the submissions in a tool call, and installing it."""
