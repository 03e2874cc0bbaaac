"""Following a parsed line as a shell would: variables, folders, functions, and text that flows between commands."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from outrider.engine.toolchain.shell._command import LOOPS, Command, Redirection, join_path
from outrider.engine.toolchain.shell._syntax import MAX_NESTING, Part, Statement, Word, parse, unescape
from outrider.engine.toolchain.shell._wrappers import ASSIGNMENT, program_name, shell_operands, unwrap
from outrider.errors import InputError

MAX_STEPS = 20_000
"""A command is one step, as are 1,000 characters that the line produces. Each unknown expansion is ten."""

_REFERENCE = re.compile(r"\$(?:([\w@*]+)|\{([\w@*]+)(?:\[[@*]\]|:?[-=?].*)?\})", re.DOTALL)


def parse_shell(
    line: str, *, environment: Mapping[str, str] | None = None, read: Callable[[str], str | None] | None = None
) -> list[Command]:
    """The simple commands of a Bash line, in the order in which they would start. Every branch counts as taken.

    The script of `bash -c` or `eval`, and the body of a function, stand in the place of their call. `environment`
    gives the values of variables, and `read` the text of a file by its path from the start, as for `$(cat FILE)`.
    Broken syntax is read as far as it goes. Raises `InputError` only beyond `MAX_NESTING` or `MAX_STEPS`.
    """
    walk = _Walk(environment or {}, read)
    walk.script(parse(line), _Place())
    return walk.commands


class _Place(NamedTuple):
    """What a statement gets from those around it."""

    before: str = ""
    after: str = ""
    wrappers: tuple[str, ...] = ()
    redirections: tuple[Redirection, ...] = ()
    stdin: str | None = None
    depth: int = 0


class _Shell(NamedTuple):
    """What a subshell inherits, and cannot change for its parent."""

    values: Mapping[str, Sequence[str] | None] = {}
    exported: Mapping[str, str] = {}
    functions: Mapping[str, Statement] = {}
    folders: tuple[str, ...] = (".",)


class _Walk:
    """Each step returns what it would print, or None if that is not known."""

    def __init__(self, environment: Mapping[str, str], read: Callable[[str], str | None] | None) -> None:
        self.environment, self.read_outside = environment, read
        self.shell = _Shell()
        self.commands: list[Command] = []
        self.files: dict[str, str | None] = {}
        self.unknown: set[str] = set()
        self.steps = 0.0

    def spend(self, steps: float, place: _Place) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS or place.depth > MAX_NESTING:
            raise InputError(f"the command takes more than {MAX_STEPS:,} steps or {MAX_NESTING} levels to follow")

    def script(self, statements: list[Statement], place: _Place, *, apart: bool = False) -> str | None:
        outside, before, stdin = self.shell, place.before, place.stdin
        printed: list[str | None] = []
        for statement in statements:
            self.spend(1, place)
            after = place.after if statement is statements[-1] and statement.after != "&" else statement.after
            if statement.function:
                self.shell = self.shell._replace(functions={**self.shell.functions, statement.function: statement})
                continue
            shell = self.shell
            inner = _Place(before, after, place.wrappers, place.redirections, stdin, place.depth + 1)
            output = self.statement(statement, inner)
            if statement.after in ("|", "&"):
                self.shell = shell
            before, stdin = after, output if after == "|" else None
            printed += [] if statement.after == "|" else [output]
        if apart:
            self.shell = outside
        return _concatenate(printed)

    def statement(self, statement: Statement, place: _Place) -> str | None:
        prefixes: dict[str, str] = {}
        argv: list[str] = []
        for word in statement.words:
            first = word[0]
            if len(word) == 1 and not first.expands and (argv or "=" not in first.text) and first.text[:1] != "~":
                argv.append(first.text)
                continue
            assignment = None if first.quoted else ASSIGNMENT.match(first.text)
            if assignment and not argv:
                prefixes[assignment[1]] = self.text([Part(first.text[assignment.end() :], False), *word[1:]], place)
            else:
                argv += [self.text(word, place)] if assignment else self.fields(word, place)
        for name, words in statement.arrays.items():
            self.assign(name, [field for word in words for field in self.fields(word, place)], array=True)
        own = tuple(Redirection(operator, self.text(word, place)) for operator, word in statement.redirections)
        if own:
            place = place._replace(redirections=own + place.redirections, stdin=self.input_of(own, place.stdin))
        output: str | None = ""
        if statement.opener:
            if statement.opener in LOOPS:
                place = place._replace(wrappers=(*place.wrappers, statement.opener))
                self.assign("".join(argv[:1]), None)
            output = self.script(statement.body, place, apart=statement.opener == "(")
            output = output if statement.opener in ("(", "{") else None
        elif argv:
            output = self.call(argv, prefixes, statement.text, place)
        else:
            output = place.stdin if own else ""  # $(< file)
            for name, value in prefixes.items():
                self.assign(name, [value])
        self.spend(len(output or "") / 1000, place)
        for operator, target in own:
            if operator.lstrip("1&") in (">", ">>", ">|"):
                self.write(target, output, append=operator.endswith(">>"))
                output = ""
        return output

    def call(self, words: list[str], prefixes: dict[str, str], text: str, place: _Place) -> str | None:
        argv, wrappers, variables, folders = unwrap(words)
        outside, name = self.shell, program_name(argv[0])
        place = place._replace(wrappers=place.wrappers + wrappers) if wrappers else place
        for variable, value in (prefixes | variables).items():
            self.assign(variable, [value], export=True)
        for folder in folders:
            self.change_folder("cd", [folder])
        script, parameters, apart = self.script_of(argv, place.stdin, wrapped=bool(wrappers))
        if script is not None:
            self.set_parameters(parameters)
            output = self.script(script, place._replace(wrappers=(*place.wrappers, name)))
            self.shell = outside if apart else self.shell
            return output
        surroundings = (place.redirections, self.shell.folders[-1], place.stdin, self.files, self.unknown)
        self.commands.append(
            Command(tuple(argv), text, place.before, place.after, place.wrappers, self.shell.exported, *surroundings)
        )
        self.shell = outside
        return self.effect(name, argv[1:], place.stdin)

    def script_of(
        self, argv: Sequence[str], stdin: str | None, *, wrapped: bool
    ) -> tuple[list[Statement] | None, Sequence[str], bool]:
        """What a call runs, if the line shows it; its parameters; and whether it runs in a shell of its own."""
        if not wrapped and (function := self.shell.functions.get(argv[0])):
            return function.body, argv[1:], function.opener == "("
        source, parameters, apart = None, argv[1:], argv[0] not in ("eval", "source", ".")
        if argv[0] == "eval":
            source, parameters = " ".join(argv[1:]), self.shell.values.get("@") or ()
        elif shell := shell_operands(argv if apart else ["sh", *argv[1:]]):
            letters, operands = shell
            if "c" in letters:
                source, parameters = "".join(operands[:1]), operands[2:]
            elif "s" in letters or not operands:
                source, parameters = stdin, operands
            else:
                source, parameters = self.files.get(self.locate(operands[0])), operands[1:]
        elif "/" in argv[0] and (written := self.files.get(self.locate(argv[0]))):
            source = written if re.match(r"(?!#!)|#!.*sh\b", written) else None
        return parse(source) if source else None, parameters, apart

    def effect(self, name: str, arguments: Sequence[str], stdin: str | None) -> str | None:
        operands = [argument for argument in arguments if not argument.startswith("-") or argument == "-"]
        match name:
            case "cd" | "pushd" | "popd":
                self.change_folder(name, operands)
            case "export" | "declare" | "typeset" | "local" | "readonly":
                for variable, equals, value in (operand.partition("=") for operand in operands):
                    values = [value] if equals else self.lookup(variable)
                    self.assign(variable, values, export=name == "export" or "-x" in arguments)
            case "unset" | "read":
                for variable in operands:
                    values = [""] if name == "unset" else [stdin.strip()] if stdin and "-d" in arguments else None
                    self.assign(variable, values, export=name == "unset")
            case "tee":
                for path in operands:
                    self.write(path, stdin, append="-a" in arguments)
                return stdin
            case "cat":
                return _concatenate([stdin if path == "-" else self.read(path) for path in operands or "-"])
            case "echo":
                options = arguments[0] if arguments and re.fullmatch("-[neE]+", arguments[0]) else ""
                line = " ".join(arguments[bool(options) :]) + "\n" * ("n" not in options)
                return unescape(line) if "e" in options else line
            case "printf" if arguments:
                return _printf(unescape(arguments[0]), list(arguments[1:]))
            case "pwd":
                return "".join(self.lookup("PWD") or ()) or None
            case _:
                return None
        return ""

    def fields(self, word: Word, place: _Place) -> list[str]:
        """The arguments that a word becomes."""
        fields: list[str | None] = [None]
        for part, values in zip(word, self.expand(word, place), strict=True):
            if values is not None and part.expands and not part.quoted:
                values = re.split(r"\s+", " ".join(values))
            for index, value in enumerate([part.text] if values is None else values):
                fields += [None] if index else []
                if value or part.quoted:
                    fields[-1] = (fields[-1] or "") + value
        return [field for field in fields if field is not None]

    def text(self, word: Word, place: _Place) -> str:
        expanded = zip(word, self.expand(word, place), strict=True)
        return "".join(part.text if values is None else " ".join(values) for part, values in expanded)

    def expand(self, word: Word, place: _Place) -> list[Sequence[str] | None]:
        expanded = [self.value(part, place) if part.expands else [part.text] for part in word]
        if word and not word[0].quoted and word[0].text.partition("/")[0] == "~" and (home := self.lookup("HOME")):
            expanded[0] = [home[0] + word[0].text[1:]]
        return expanded

    def value(self, part: Part, place: _Place) -> Sequence[str] | None:
        inside = _Place(wrappers=(*place.wrappers, "$()"), depth=place.depth)
        output = self.script(part.script, inside, apart=True) if part.script else None
        values: Sequence[str] | None = None
        if part.text.startswith("<("):
            self.write(part.text, output, append=False)
            return None
        if reference := _REFERENCE.fullmatch(part.text):
            values = self.lookup(reference[1] or reference[2])
        elif output is not None and not part.text.startswith(("${", "$((")):
            values = [output.rstrip("\n")]
        if values is None:
            self.spend(0 if part.text in self.unknown else 10, place)
            self.unknown.add(part.text)
        self.spend(sum(len(value) + 10 for value in values or ()) / 1000, place)
        return values

    def lookup(self, name: str) -> Sequence[str] | None:
        values = self.shell.values.get(name, [self.environment[name]] if name in self.environment else None)
        return [join_path(values[0], self.shell.folders[-1])] if name == "PWD" and values else values

    def assign(self, name: str, values: Sequence[str] | None, *, export: bool = False, array: bool = False) -> None:
        if name.endswith("+"):
            name = name[:-1]
            values = [*(self.lookup(name) or ()), *(values or ())]
            values = values if array else ["".join(values)]
        exported = self.shell.exported
        if values is not None and (export or name in exported or name in self.environment):
            exported = {**exported, name: " ".join(values)}
        self.shell = self.shell._replace(values={**self.shell.values, name: values}, exported=exported)

    def set_parameters(self, parameters: Sequence[str]) -> None:
        numbered = {str(number): parameters[number - 1 : number] or None for number in range(1, 10)}
        self.shell = self.shell._replace(values={**self.shell.values, **numbered, "@": parameters, "*": parameters})

    def change_folder(self, name: str, operands: Sequence[str]) -> None:
        folders = self.shell.folders
        if name == "popd" or "-" in operands:
            folders = folders[:-1] or folders
        else:
            folders = (*folders[-MAX_NESTING:], self.locate((operands or self.lookup("HOME") or "~")[0]))
        self.shell = self.shell._replace(folders=folders)

    def locate(self, path: str) -> str:
        return join_path(self.shell.folders[-1], path)

    def read(self, path: str) -> str | None:
        path = self.locate(path)
        return self.files[path] if path in self.files else self.read_outside(path) if self.read_outside else None

    def write(self, path: str, text: str | None, *, append: bool) -> None:
        self.files = {**self.files, self.locate(path): _concatenate([self.read(path), text]) if append else text}

    def input_of(self, redirections: Sequence[Redirection], piped: str | None) -> str | None:
        for operator, target in redirections:
            if operator.lstrip("0") in ("<", "<<", "<<-", "<<<"):
                piped = target + "\n" * (operator == "<<<") if "<<" in operator else self.read(target)
        return piped


def _concatenate(texts: Sequence[str | None]) -> str | None:
    return None if None in texts else "".join(filter(None, texts))


def _printf(template: str, values: list[str]) -> str | None:
    slots = len(re.findall("%[sd]", template))
    if re.search("%[^sd]", template) or len(template) * len(values) > 2**24:
        return None
    rest = iter(values)
    return re.sub("%[sd]", lambda _: next(rest, ""), template * (max(1, -(-len(values) // slots)) if slots else 1))
