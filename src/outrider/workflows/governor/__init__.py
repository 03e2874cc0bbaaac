"""Deciding whether an agent may submit something, and the records behind that."""
