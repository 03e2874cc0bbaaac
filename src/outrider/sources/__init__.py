"""The outside world: files, git, GitHub, issue exports, agent logs and commands."""
