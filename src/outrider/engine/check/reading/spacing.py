"""One spelling for each row of code, so that a rule's pattern need not allow for wrapping or for a style's spaces."""

from outrider.engine.check.patterns import Regex

__all__ = ["respace"]

_NESTED = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\)"
_BRACE_LANGUAGES = ("javascript", "java", "c", "csharp")

# Each is a pattern, its replacement, and the languages that it is for if not all. They apply in order.
_REWRITES: tuple[tuple[Regex, str, tuple[str, ...]], ...] = (
    (Regex(r" \\ "), " ", ()),
    # A formatter puts a long expression in parentheses in order to wrap it.
    (
        Regex(rf"(?m)^(assert|return|if|elif|while) \( ((?:[^(),\n]|{_NESTED})++)(?<= )\)(?=[:;]?$|,)"),
        r"\1 \2",
        ("python", "javascript"),
    ),
    (Regex(r"(?<=[\w)\]\x02])(===?|!==?|&&|\|\||=>)(?=[^\s=])"), r" \1 ", ()),
    (Regex(r"(?<=[\w)\]])([<>]=?)(?=-?\d)"), r" \1 ", ()),
    (Regex(r",(?= [)\]}])"), "", ()),
    (Regex(r",(?=[^\s)])"), ", ", ()),
    (Regex(r"(?m) (?:(?=[)\],;]|:?$)|(?<=[(\[] )|(?<=\{ )(?=\}))"), "", ()),
    # A chain of calls is wrapped before or after its dots.
    (Regex(r" (?:(?<!from )(?=\??\.[A-Za-z_])|(?<=[\w)]\. )(?=[A-Za-z_]))"), "", ()),
    (Regex(r" (?=\()(?<=\w )(?<!return )(?<!assert )(?<!new )"), "", ("java", "c", "csharp")),
    (
        Regex(r"\((?:(?<=\bif\()|(?<=\bfor\()|(?<=\bwhile\()|(?<=\bswitch\()|(?<=[^.\w]catch\())"),
        " (",
        _BRACE_LANGUAGES,
    ),
    (Regex(r"\{(?:(?<=\)\{)|(?<=\btry\{)|(?<=\belse\{)|(?<=\bcatch\{))"), " {", ()),
    (Regex(r"\}(?=catch|else|finally)"), "} ", ()),
    (Regex(r"\{(?=[^\s}])"), "{ ", ("javascript", "ruby")),
    (Regex(r"\}(?<=[^\s{]\})"), " }", ("javascript", "ruby")),
)


def respace(rows: str, language: str) -> str:
    """Respace rows of masked code, one a line, in which each run of blanks is a single space already."""
    if language == "other":
        return rows
    for pattern, replacement, languages in _REWRITES:
        if not languages or language in languages:
            rows = pattern.compiled.sub(replacement, rows)
    return rows
