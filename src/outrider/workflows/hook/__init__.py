"""The hook: finding the submissions in a tool call, checking the changes of a turn, and installing it."""
