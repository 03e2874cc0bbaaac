"""What the rules for handlers and for discarded errors both look for."""

from outrider.engine.check.patterns import Regex

__all__ = ["CLEANUP", "REPORTS_ERROR"]

CLEANUP = Regex(
    r"(?i:\b(?:close|unlink|rm|rmdir|rmtree|remove|remove_?(?:file|all|dir\w*)|mkdir|clean_?up|kill|cancel"
    r"|abort)(?:sync)?\b)",
    r"(?i:\b(?:shutdown|dispose|destroy|release|rollback|terminate|disconnect|stop|join|wait|flush)\()",
    r"\btx\.(?:try_)?send\(|\b(?:write|writeln)!|Fprint|\bw\.Write|io\.Discard|Deadline",
)
"""A call whose failure is commonly ignored."""

REPORTS_ERROR = Regex(r"\b(?:raise|throw|reject|panic)\b|return .*\b(?:err|Errorf|Err)\b|\?[;.)]|(?i:log\w*)[.:]")
