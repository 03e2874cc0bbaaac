"""Bash's grammar, read in one tolerant pass: whatever is left open ends with the text.

tree-sitter-bash is no use to a guard: without reporting an error it joins the lines after a long pipeline, and drops
the `-` of `-F - <<EOF`.
"""

import re
from typing import NamedTuple

from outrider.errors import InputError

MAX_NESTING = 60


class Part(NamedTuple):
    """A piece of a word: plain text, or the source of an expansion."""

    text: str
    quoted: bool
    expands: bool = False
    script: "list[ShellStatement] | None" = None
    """What the expansion runs."""


Word = list[Part]


class ShellStatement:
    """A simple command, or a compound one, whose `opener` is its first keyword or bracket."""

    def __init__(self) -> None:
        self.opener = self.text = self.after = self.function = ""
        self.words: list[Word] = []
        self.arrays: dict[str, list[Word]] = {}
        self.redirections: list[tuple[str, Word]] = []
        self.body: list[ShellStatement] = []


_CLOSERS = {"(": ")", "{": "}", "if": "fi", "case": "esac"} | dict.fromkeys(("for", "select", "while", "until"), "done")
_JOINERS = {"then", "elif", "else", "do", "!", "coproc", "time", "time -p", ")"}
_PLAIN_OPERATORS = {"\n": ";", ";;": ";", "|&": "|"}
_BLANKS = re.compile(r"(?:[ \t\r]+|\\\r?\n)*(?:#[^\n]*)?")
_KEYWORD = re.compile(r"\(\(?|\)|(?:time -p|[a-z]+|[{}!]|\[\[)(?=[\s;&|()<>]|\Z)")
_FUNCTION = re.compile(r"function[ \t]+([\w:.-]+)(?:[ \t]*\([ \t]*\))?|([\w:.-]+)[ \t]*\([ \t]*\)")
_OPERATOR = re.compile(r"&&|\|[|&]?|;;?&?|&(?!>)|\n")
_REDIRECTION = re.compile(r"&>>?|\d{0,3}(?:<<[<-]?|>>|[<>]&|>\||<>|[<>](?!\())")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]+")
_PLAIN_WORDS = re.compile(rf"{_PLAIN.pattern}+(?: (?!#){_PLAIN.pattern}+)*(?![^ \n;&|)])")
_END = re.compile(rf"\)|{_OPERATOR.pattern}")
_QUOTED = re.compile(r'[^"\\$`]+')
_VARIABLE = re.compile(r"\$(?:[A-Za-z_]\w*|[\d@*#?$!-])")
_DELIMITED = r"((?:[^{0}\\]+|\\.)*){0}?"


def parse(text: str, depth: int = 0) -> list[ShellStatement]:
    return _ShellParser(text, depth).script("")


def unescape(text: str) -> str:
    """The meaning of backslashes in `$'...'` and in printf."""
    plain = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
    return re.sub(
        r"\\(?:x([\da-fA-F]{1,2})|u([\da-fA-F]{4})|(.))",
        lambda found: plain.get(found[3], found[0]) if found[3] else chr(int(found[1] or found[2], 16)),
        text,
    )


class _ShellParser:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.depth, self.at = text, depth, 0
        self.heredocs: list[tuple[str, Word]] = []
        self.in_substitution = False

    def take(self, pattern: re.Pattern[str]) -> str:
        if not (found := pattern.match(self.text, self.at)):
            return ""
        self.at = found.end()
        return found[0]

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def has_more(self) -> bool:
        if self.text[self.at : self.at + 1] in " \t\r\\#":
            self.take(_BLANKS)
        return self.at < len(self.text)

    def nest(self, step: int) -> None:
        self.depth += step
        if self.depth > MAX_NESTING:
            raise InputError(f"the command is nested more than {MAX_NESTING} levels deep")

    def script(self, closer: str) -> list[ShellStatement]:
        self.nest(1)
        statements: list[ShellStatement] = []
        function = ""
        wants_pattern = closer == "esac"
        while self.has_more():
            if operator := self.take(_OPERATOR):
                self.end_statement(statements, operator)
                wants_pattern |= closer == "esac" and operator.startswith((";;", ";&"))
                continue
            start = self.at
            keyword = self.take(_KEYWORD)
            if keyword and keyword == closer:
                break
            if wants_pattern:
                self.words_until(")")
                wants_pattern = False
            elif keyword in _JOINERS:
                continue
            elif named := _FUNCTION.match(self.text, start):
                function, self.at = named[named.lastindex or 0], named.end()
            else:
                statements.append(self.statement(keyword, start))
                statements[-1].function, function = function, ""
        self.nest(-1)
        return statements

    def end_statement(self, statements: list[ShellStatement], operator: str) -> None:
        if operator == "\n":
            self.read_heredocs()
        if statements and not statements[-1].after:
            statements[-1].after = _PLAIN_OPERATORS.get(operator, operator)

    def statement(self, keyword: str, start: int) -> ShellStatement:
        statement = self.opening(keyword, start)
        end = self.at
        while self.has_more() and not _END.match(self.text, self.at):
            if not statement.opener and (run := self.take(_PLAIN_WORDS)):
                statement.words += [[Part(word, False)] for word in run.split(" ")]
            elif operator := self.take(_REDIRECTION):
                self.redirection(statement, operator)
            elif statement.opener:
                break
            else:
                self.argument(statement)
            end = self.at
        statement.text = self.text[start:end]
        return statement

    def opening(self, keyword: str, start: int) -> ShellStatement:
        """Start a statement. A compound one, a test and an arithmetic one are read up to their closing word."""
        statement = ShellStatement()
        if keyword == "((":
            self.at = start + 1
            statement.words = [[Part(keyword, False)], *self.words_until(")")]
        elif keyword == "[[":
            self.at = start
            statement.words = self.words_until("]]")
        elif keyword in _CLOSERS:
            statement.opener = keyword
            if keyword == "case":
                statement.words = self.words_until("in")
            elif keyword in ("for", "select"):
                statement.words = self.words_until(";", "\n", "do")
            statement.body = self.script(_CLOSERS[keyword])
        else:
            self.at = start
        return statement

    def redirection(self, statement: ShellStatement, operator: str) -> None:
        self.has_more()  # This skips the blanks before the target.
        statement.redirections.append((operator, self.word()))
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            self.heredocs.append(statement.redirections[-1])

    def argument(self, statement: ShellStatement) -> None:
        word = self.word()
        if self.sees("("):  # an array, or a pattern such as !(a|b)
            start, self.at = self.at, self.at + 1
            items = self.words_until(")")
            if len(word) == 1 and word[0].text.endswith("="):
                statement.arrays[word[0].text[:-1]] = items
                return
            word.append(Part(self.text[start : self.at], True))
        statement.words += [word] if word else []

    def words_until(self, *ends: str) -> list[Word]:
        """The words up to an end outside parentheses, where operators mean nothing."""
        words: list[Word] = []
        depth = 0
        while self.has_more():
            start, word = self.at, self.word()
            self.at = max(self.at, start + 1)
            source = self.text[start : self.at]
            if depth <= 0 and source in ends:
                break
            depth += {"(": 1, ")": -1}.get(source, 0)
            words += [word] if word else []
        return words

    def word(self) -> Word:
        parts: Word = []
        while True:
            if plain := self.take(_PLAIN):
                parts.append(Part(plain, False))
            elif self.text[self.at : self.at + 1] in " \n;&|":
                return parts
            elif self.sees("'", "$'", '"', '$"', "\\"):
                parts += self.quotation()
            elif self.sees("$", "`", "<(", ">("):
                parts.append(self.expansion(quoted=False))
            else:
                return parts

    def quotation(self) -> Word:
        """Read what one pair of quotes, or one backslash, protects."""
        if self.sees("'"):
            return [Part(self.take(re.compile("'[^']*'?"))[1:].removesuffix("'"), True)]
        if self.sees("$'"):
            self.at += 2
            return [Part(unescape(self.delimited("'")), True)]
        if self.sees("\\"):
            escaped = self.take(re.compile(r"\\(?:\r?\n|.)?"))[1:].strip("\r\n")
            return [Part(escaped, True)] if escaped else []
        self.at = self.text.index('"', self.at) + 1
        return self.quoted('"') or [Part("", True)]

    def quoted(self, closer: str) -> Word:
        """The inside of double quotes or, without a closer, of a here-document."""
        parts: Word = []
        while self.at < len(self.text):
            if plain := self.take(_QUOTED):
                parts.append(Part(plain, True))
            elif self.sees("$", "`"):
                parts.append(self.expansion(quoted=True))
            else:
                escapes = self.sees("\\$", "\\`", "\\\\", "\\\n", "\\" + (closer or "$"))
                self.at += 1 + escapes
                character = self.text[self.at - 1]
                if character == closer and not escapes:
                    break
                parts.append(Part(character.strip("\n"), True))
        return parts

    def delimited(self, closer: str) -> str:
        found = re.compile(_DELIMITED.format(closer), re.DOTALL).match(self.text, self.at)
        assert found
        self.at = found.end()
        return found[1]

    def expansion(self, *, quoted: bool) -> Part:
        self.nest(1)
        start, script = self.at, None
        if self.sees("`"):
            self.at += 1
            script = parse(re.sub(r"\\([$`\\])", r"\1", self.delimited("`")), self.depth)
        elif self.sees("$(("):
            self.at += 2
            script = [run for word in self.words_until(")") for part in word for run in part.script or ()]
        elif self.sees("$(", "<(", ">("):
            self.at += 2
            waiting, was_inside = self.heredocs, self.in_substitution
            self.heredocs, self.in_substitution = [], True
            script = self.script(")")
            self.heredocs, self.in_substitution = waiting + self.heredocs, was_inside
        elif self.sees("${"):
            self.at += 2
            script = self.braced()
        elif not self.take(_VARIABLE):
            self.at += 1
        self.nest(-1)
        return Part(self.text[start : self.at], quoted, self.at > start + 1, script)

    def braced(self) -> list[ShellStatement]:
        script: list[ShellStatement] = []
        while self.at < len(self.text) and not self.sees("}"):
            if self.sees("$", "`"):
                script += self.expansion(quoted=True).script or ()
            else:
                self.take(re.compile(r"\\.?|[^$`}\\]+", re.DOTALL))
        self.at += 1
        return script

    def read_heredocs(self) -> None:
        """Replace the delimiter of each here-document that the line opened with its body."""
        for operator, word in self.heredocs:
            tabs = "\t*" if operator.endswith("-") else ""
            ending = r"(?:\r?\n|\Z|(?=\)))" if self.in_substitution else r"(?:\r?\n|\Z)"
            delimiter = re.escape("".join(part.text for part in word))
            end = re.compile(f"^{tabs}{delimiter}{ending}", re.MULTILINE).search(self.text, self.at)
            body = self.text[self.at : end.start() if end else None]
            body = re.sub(r"(?m)^\t+", "", body) if tabs else body
            self.at = end.end() if end else len(self.text)
            word[:] = (
                [Part(body, True)] if any(part.quoted for part in word) else _ShellParser(body, self.depth).quoted("")
            )
        self.heredocs = []
