"""The gate's path rule, under the name that replay imports."""

from outrider.engine.check.gate.paths import classify_path

__all__ = ["classify_path"]
