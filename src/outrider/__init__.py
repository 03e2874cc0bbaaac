"""outrider: the deterministic layer around a coding agent."""

__version__ = "0.1.0"
