"""Mined tasks and replay runs, for a terminal, as Markdown and as a page."""
