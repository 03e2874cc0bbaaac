"""Is this pull request fit to submit? Judged by its paths, its text, the repository's manifest and other open work."""
