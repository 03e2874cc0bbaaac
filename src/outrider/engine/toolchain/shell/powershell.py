"""PowerShell respelled as Bash, closely enough to tell which programs it starts and with what."""

import re
import shlex

__all__ = ["from_powershell"]

_WORDS = {
    "cd": "set-location push-location sl chdir",
    "popd": "pop-location",
    "cat": "get-content gc",
    "tee": "set-content out-file",
    "echo": "write-output write-host",
    "eval": "invoke-expression iex",
    "curl": "invoke-restmethod invoke-webrequest irm iwr",
    "-X": "-method",
    "-d": "-body -infile",
    "--url": "-uri",
    "-H": "-headers -contenttype",
    ":": "function",
    "while :;": "foreach-object foreach % do",
}
_RESPELLED = {word: spelling for spelling, words in _WORDS.items() for word in words.split()}
_TOKEN = re.compile(
    r"""(?P<comment><\#.*?(?:\#>|\Z)|(?<!\S)\#[^\n]*|`\r?\n)
      | @'\r?\n(?P<literal_block>.*?)(?:\r?\n'@|\Z)
      | @"\r?\n(?P<block>.*?)(?:\r?\n"@|\Z)
      | '(?P<literal>(?:[^']+|'')*)'?
      | "(?P<string>(?:[^"`]+|`.|"")*)"?
      | (?P<assignment>\$(?P<exported>env:)?(?P<name>\w+)[ \t]*=[ \t]*(?P<plain>(?=[@'"$(]))?)
      | \$(?:env:)?(?P<variable>\w+)
      | (?P<other>`.|[$@]?\(|[){}\\]|[\w%-]+)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_SIGNS = {"{": ";", "}": ";", ")": ')"', "\\": "/"} | dict.fromkeys(("(", "@(", "$("), '"$(')
_IN_STRINGS = {"`n": "\n", "`t": "\t", "`r": "", "``": "\\`", "`$": "\\$", '`"': '\\"', '""': '\\"', '"': '\\"'}


def from_powershell(line: str) -> str:
    return _TOKEN.sub(_respell, line)


def _respell(token: re.Match[str]) -> str:
    kind = token.lastgroup or ""
    text = token[kind]
    match kind:
        case "comment":
            return " "
        case "literal" | "literal_block":
            return shlex.quote(text.replace("''", "'") if kind == "literal" else text)
        case "string" | "block":
            return '"' + re.sub(r'(?is)`.|""?|\\|\$env:', _respell_in_string, text) + '"'
        case "assignment":  # what is not a plain value is a command, whose output is unknown
            export = "export " if token["exported"] else ""
            unknown_value = "$?; " if token["plain"] is None else ""
            return f"{export}{token['name']}={unknown_value}"
        case "variable":
            return f'"${text}"'
        case _:
            return (_SIGNS | _RESPELLED).get(text.lower(), text.replace("`", "\\"))


def _respell_in_string(found: re.Match[str]) -> str:
    return _IN_STRINGS.get(found[0], {"\\": "\\\\", "$": "$"}.get(found[0][0], found[0][1:]))
