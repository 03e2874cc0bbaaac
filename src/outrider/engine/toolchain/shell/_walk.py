"""Following a parsed line as a shell would: variables, folders, functions, and text that flows between commands."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from outrider.engine.toolchain.shell._command import LOOPS, Command, Redirection, join_path
from outrider.engine.toolchain.shell._syntax import MAX_NESTING, Part, ShellStatement, Word, parse, unescape
from outrider.engine.toolchain.shell._wrappers import ASSIGNMENT, program_name, shell_operands, unwrap
from outrider.errors import InputError

MAX_STEPS = 20_000
"""A command is one step, as are 1,000 characters that the line produces. Each unknown expansion is ten."""

_MAX_PRINTED = 2**24
_DECLARATIONS = ("export", "declare", "typeset", "local", "readonly")
_BUILTINS = {*_DECLARATIONS, "cd", "pushd", "popd", "unset", "read", "echo", "printf", "cat", "pwd", "tee"}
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
    walk.script(parse(line), _Enclosing())
    return walk.commands


class _Enclosing(NamedTuple):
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
    functions: Mapping[str, ShellStatement] = {}
    folders: tuple[str, ...] = (".",)


class _Script(NamedTuple):
    """A function's body, or the text given to a shell."""

    statements: list[ShellStatement]
    parameters: Sequence[str]
    in_subshell: bool


class _Walk:
    """Each step returns what it would print, or None if that is not known."""

    def __init__(self, environment: Mapping[str, str], read: Callable[[str], str | None] | None) -> None:
        self.environment, self.read_outside = environment, read
        self.shell = _Shell()
        self.commands: list[Command] = []
        self.files: dict[str, str | None] = {}
        self.unknown: set[str] = set()
        self.steps = 0.0

    def spend(self, steps: float, context: _Enclosing) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS or context.depth > MAX_NESTING:
            raise InputError(f"the command takes more than {MAX_STEPS:,} steps or {MAX_NESTING} levels to follow")

    def script(self, statements: list[ShellStatement], context: _Enclosing, *, subshell: bool = False) -> str | None:
        parent = self.shell
        before, stdin = context.before, context.stdin
        printed: list[str | None] = []
        for statement in statements:
            self.spend(1, context)
            if statement.function:
                self.shell = self.shell._replace(functions={**self.shell.functions, statement.function: statement})
                continue
            after = statement.after
            if statement is statements[-1] and after != "&":
                after = context.after
            shell = self.shell
            inner = _Enclosing(before, after, context.wrappers, context.redirections, stdin, context.depth + 1)
            output = self.statement(statement, inner)
            if statement.after in ("|", "&"):  # These run in a subshell.
                self.shell = shell
            if statement.after != "|":
                printed.append(output)
            before = after
            stdin = output if after == "|" else None
        if subshell:
            self.shell = parent
        return _concatenate(printed)

    def statement(self, statement: ShellStatement, context: _Enclosing) -> str | None:
        assignments, argv = self.expand_words(statement.words, context)
        for name, words in statement.arrays.items():
            self.assign_array(name, words, context)
        redirections: tuple[Redirection, ...] = ()
        if statement.redirections:
            redirections = tuple(Redirection(sign, self.text(word, context)) for sign, word in statement.redirections)
            stdin = self.input_of(redirections, context.stdin)
            context = context._replace(redirections=redirections + context.redirections, stdin=stdin)
        if statement.opener:
            output = self.compound(statement, argv, context)
        elif argv:
            output = self.call(argv, assignments, statement.text, context)
        else:
            output = context.stdin if redirections else ""  # `$(< file)` prints the file.
            for name, value in assignments.items():
                self.assign(name, [value])
        self.spend(len(output or "") / 1000, context)
        return self.redirect(output, redirections)

    def expand_words(self, words: list[Word], context: _Enclosing) -> tuple[dict[str, str], list[str]]:
        """Return the assignments that stand before a command, and its arguments."""
        assignments: dict[str, str] = {}
        argv: list[str] = []
        for word in words:
            first = word[0]
            assignment = ASSIGNMENT.match(first.text) if "=" in first.text and not first.quoted else None
            if assignment and argv:  # The value in `export A=$B` is not split.
                argv.append(self.text(word, context))
            elif assignment:
                value = [Part(first.text[assignment.end() :], quoted=False), *word[1:]]
                assignments[assignment[1]] = self.text(value, context)
            elif len(word) == 1 and not first.expands and first.text[:1] != "~":
                argv.append(first.text)
            else:
                argv += self.fields(word, context)
        return assignments, argv

    def assign_array(self, name: str, words: list[Word], context: _Enclosing) -> None:
        items = []
        for word in words:
            items += self.fields(word, context)
        self.assign(name, items, array=True)

    def compound(self, statement: ShellStatement, argv: list[str], context: _Enclosing) -> str | None:
        if statement.opener in LOOPS:
            context = context._replace(wrappers=(*context.wrappers, statement.opener))
            self.assign("".join(argv[:1]), None)
        output = self.script(statement.body, context, subshell=statement.opener == "(")
        # What a loop or a branch prints depends on its condition.
        return output if statement.opener in ("(", "{") else None

    def redirect(self, output: str | None, redirections: Sequence[Redirection]) -> str | None:
        """Write the output to the files that it is sent to, and return what is left of it."""
        for operator, target in redirections:
            if operator.lstrip("1&") in (">", ">>", ">|"):
                self.write(target, output, append=operator.endswith(">>"))
                output = ""
        return output

    def call(self, words: list[str], assignments: dict[str, str], text: str, context: _Enclosing) -> str | None:
        argv, wrappers, variables, folders = unwrap(words)
        parent = self.shell
        name = program_name(argv[0])
        if wrappers:
            context = context._replace(wrappers=context.wrappers + wrappers)
        for variable, value in (assignments | variables).items():
            self.assign(variable, [value], export=True)
        for folder in folders:
            self.change_folder("cd", [folder])
        if script := self.script_of(argv, context.stdin, wrapped=bool(wrappers)):
            self.set_parameters(script.parameters)
            output = self.script(script.statements, context._replace(wrappers=(*context.wrappers, name)))
            if script.in_subshell:
                self.shell = parent
            return output
        command = Command(
            argv=tuple(argv),
            text=text,
            before=context.before,
            after=context.after,
            wrappers=context.wrappers,
            variables=self.shell.exported,
            redirections=context.redirections,
            folder=self.shell.folders[-1],
            stdin=context.stdin,
            files=self.files,
            unknown=self.unknown,
        )
        self.commands.append(command)
        self.shell = parent
        return self.builtin(name, argv[1:], context.stdin) if name in _BUILTINS else None

    def script_of(self, argv: Sequence[str], stdin: str | None, *, wrapped: bool) -> _Script | None:
        """Return the function or the script that a call runs, if the line shows it."""
        function = self.shell.functions.get(argv[0])
        if function and not wrapped:
            return _Script(function.body, argv[1:], in_subshell=function.opener == "(")
        source, parameters = self.source_of(argv, stdin)
        if not source:
            return None
        return _Script(parse(source), parameters, in_subshell=argv[0] not in ("eval", "source", "."))

    def source_of(self, argv: Sequence[str], stdin: str | None) -> tuple[str | None, Sequence[str]]:
        """Return the text of the script that a call runs, and its parameters."""
        if argv[0] == "eval":
            return " ".join(argv[1:]), self.shell.values.get("@") or ()
        shell = shell_operands(["sh", *argv[1:]] if argv[0] in ("source", ".") else argv)
        if shell is None:
            return self.written_script(argv[0]), argv[1:]
        letters, operands = shell
        if "c" in letters:
            return "".join(operands[:1]), operands[2:]
        if "s" in letters or not operands:
            return stdin, operands
        return self.files.get(self.locate(operands[0])), operands[1:]

    def written_script(self, program: str) -> str | None:
        """Return the text of a shell script that the line itself wrote."""
        text = self.files.get(self.locate(program)) if "/" in program else None
        return text if text and re.match(r"(?!#!)|#!.*sh\b", text) else None

    def builtin(self, name: str, arguments: Sequence[str], stdin: str | None) -> str | None:
        """Do what one of the few commands that matter to later ones would do."""
        operands = [argument for argument in arguments if not argument.startswith("-") or argument == "-"]
        if name in ("cd", "pushd", "popd"):
            self.change_folder(name, operands)
        elif name in _DECLARATIONS:
            self.declare(operands, export=name == "export" or "-x" in arguments)
        elif name in ("unset", "read"):
            self.overwrite(operands, name, stdin if "-d" in arguments else None)
        else:
            return self.output_of(name, arguments, operands, stdin)
        return ""

    def declare(self, operands: Sequence[str], *, export: bool) -> None:
        for operand in operands:
            variable, equals, value = operand.partition("=")
            self.assign(variable, [value] if equals else self.lookup(variable), export=export)

    def overwrite(self, variables: Sequence[str], builtin: str, whole_input: str | None) -> None:
        for variable in variables:
            if builtin == "unset":
                self.assign(variable, [""], export=True)
            else:
                self.assign(variable, [whole_input.strip()] if whole_input else None)

    def output_of(self, name: str, arguments: Sequence[str], operands: Sequence[str], stdin: str | None) -> str | None:
        if name == "echo":
            return _echo(arguments)
        if name == "printf":
            return _printf(arguments)
        if name == "cat":
            return self.cat(operands, stdin)
        if name == "pwd":
            return "".join(self.lookup("PWD") or ()) or None
        for path in operands:  # Only `tee` is left.
            self.write(path, stdin, append="-a" in arguments)
        return stdin

    def cat(self, paths: Sequence[str], stdin: str | None) -> str | None:
        return _concatenate([stdin if path == "-" else self.read(path) for path in paths or ["-"]])

    def fields(self, word: Word, context: _Enclosing) -> list[str]:
        """Return the arguments that a word becomes. An empty one is kept only if it was quoted."""
        fields: list[str | None] = [None]
        for part, values in zip(word, self.expand(word, context), strict=True):
            for index, value in enumerate(_split_fields(part, values)):
                if index:
                    fields.append(None)
                if value or part.quoted:
                    fields[-1] = (fields[-1] or "") + value
        return [field for field in fields if field is not None]

    def text(self, word: Word, context: _Enclosing) -> str:
        expanded = zip(word, self.expand(word, context), strict=True)
        return "".join(part.text if values is None else " ".join(values) for part, values in expanded)

    def expand(self, word: Word, context: _Enclosing) -> list[Sequence[str] | None]:
        expanded = [self.value(part, context) if part.expands else [part.text] for part in word]
        if word and not word[0].quoted and word[0].text.partition("/")[0] == "~" and (home := self.lookup("HOME")):
            expanded[0] = [home[0] + word[0].text[1:]]
        return expanded

    def value(self, part: Part, context: _Enclosing) -> Sequence[str] | None:
        """Return what an expansion gives, or None if that is not known."""
        output = None
        if part.script:
            inside = _Enclosing(wrappers=(*context.wrappers, "$()"), depth=context.depth)
            output = self.script(part.script, inside, subshell=True)
        if part.text.startswith("<("):
            self.write(part.text, output, append=False)
            return None
        values = self.substitute(part.text, output)
        if values is not None:
            self.spend(sum(len(value) + 10 for value in values) / 1000, context)
        elif part.text not in self.unknown:
            self.spend(10, context)
            self.unknown.add(part.text)
        return values

    def substitute(self, expansion: str, output: str | None) -> Sequence[str] | None:
        if reference := _REFERENCE.fullmatch(expansion):
            return self.lookup(reference[1] or reference[2])
        if output is None or expansion.startswith(("${", "$((")):
            return None
        return [output.rstrip("\n")]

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
        if path in self.files:
            return self.files[path]
        return self.read_outside(path) if self.read_outside else None

    def write(self, path: str, text: str | None, *, append: bool) -> None:
        if append:
            text = _concatenate([self.read(path), text])
        self.files = {**self.files, self.locate(path): text}

    def input_of(self, redirections: Sequence[Redirection], piped: str | None) -> str | None:
        stdin = piped
        for operator, target in redirections:
            sign = operator.lstrip("0")
            if sign == "<":
                stdin = self.read(target)
            elif sign == "<<<":
                stdin = target + "\n"
            elif sign in ("<<", "<<-"):
                stdin = target
        return stdin


def _split_fields(part: Part, values: Sequence[str] | None) -> Sequence[str]:
    if values is None:
        return [part.text]
    if part.expands and not part.quoted:
        return re.split(r"\s+", " ".join(values))
    return values


def _concatenate(texts: Sequence[str | None]) -> str | None:
    return None if None in texts else "".join(filter(None, texts))


def _echo(arguments: Sequence[str]) -> str:
    options = ""
    if arguments and re.fullmatch("-[neE]+", arguments[0]):
        options, arguments = arguments[0], arguments[1:]
    line = " ".join(arguments)
    if "n" not in options:
        line += "\n"
    return unescape(line) if "e" in options else line


def _printf(arguments: Sequence[str]) -> str | None:
    if not arguments:
        return None
    template, values = unescape(arguments[0]), arguments[1:]
    if re.search("%[^sd]", template) or len(template) * len(values) > _MAX_PRINTED:
        return None
    slots = len(re.findall("%[sd]", template))
    if slots and values:
        template *= (len(values) + slots - 1) // slots  # The template repeats until the values run out.
    remaining = iter(values)
    return re.sub("%[sd]", lambda _: next(remaining, ""), template)
