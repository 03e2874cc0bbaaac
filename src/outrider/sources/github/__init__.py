"""Reading from GitHub. Nothing here writes to it."""
