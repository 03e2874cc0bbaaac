"""Whether the tests notice when one operand of an `and` or an `or` in the rules for patches is neutralised.

An operand that no test needs is an exemption without its pair, or one that can be deleted. Each mutant replaces the
code of a live function, and runs only the tests in which that operand decided something, so the whole takes minutes.
"""

import argparse
import ast
import builtins
import copy
import gc
import itertools
import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType

from outrider.engine import check
from tests.check import twins

TEST_MODULES = ("pairs", "syntax", "conditions", "claims", "fates", "rules", "reading")
NOT_RULES = ("diff", "series", "secrets", "verdict", "judge", "review", "competing", "pull_request", "findings")
SECONDS_A_TEST = 2
MOST_TESTS = 80
"""An operand that decides in more tests than these, and that none of them needs, counts as unnoticed."""

Operand = tuple[Path, int, int]
"""A file, the index of a boolean expression in it, and the index of an operand in that."""


def load_tests() -> list[Callable[[], None]]:
    """Return each case of the quick tests that take no fixture."""
    tests = []
    for name in TEST_MODULES:
        for test_name, test in vars(import_module(f"tests.check.test_{name}")).items():
            if test_name.startswith("test_"):
                tests += [partial(test, **arguments) for arguments in parameters_of(test)]
    return tests


def parameters_of(test: Callable[..., None]) -> Iterator[dict[str, object]]:
    choices = []
    for mark in getattr(test, "pytestmark", ()):
        names, rows = mark.args
        is_single = isinstance(names, str)
        choices.append([{names: row} if is_single else dict(zip(names, row, strict=True)) for row in rows])
    for chosen in itertools.product(*choices):
        yield {name: value for part in chosen for name, value in part.items()}


def passes(test: Callable[[], None]) -> bool:
    """A mutant may loop for ever, so a test has a limit on its time."""
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_A_TEST)
    try:
        test()
    except Exception:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return True


def stop_test(*_: object) -> None:
    raise TimeoutError


def expressions_in(tree: ast.AST) -> list[ast.BoolOp]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.BoolOp)]


def code_objects(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from code_objects(constant)


@contextmanager
def running(tree: ast.Module, path: Path, functions: list[FunctionType]) -> Iterator[None]:
    """Make a module's functions run the code of another tree for a while."""
    compiled = compile(ast.fix_missing_locations(tree), path, "exec")
    by_place = {(code.co_qualname, code.co_firstlineno): code for code in code_objects(compiled)}
    originals = {function: function.__code__ for function in functions}
    for function, original in originals.items():
        code = by_place[original.co_qualname, original.co_firstlineno]
        if code.co_freevars == original.co_freevars:
            function.__code__ = code
    try:
        yield
    finally:
        for function, original in originals.items():
            function.__code__ = original


def traced(path: Path, tree: ast.Module) -> ast.Module:
    """Return a tree in which each operand reports its value to `report_operand`."""
    tree = copy.deepcopy(tree)
    for number, expression in enumerate(expressions_in(tree)):
        is_or = isinstance(expression.op, ast.Or)
        for index, operand in enumerate(expression.values):
            place = [ast.Constant(part) for part in (str(path), number, index, is_or)]
            expression.values[index] = ast.Call(ast.Name("report_operand", ast.Load()), [*place, operand], [])
    return tree


def neutralised(path: Path, number: int, index: int) -> ast.Module:
    tree = ast.parse(path.read_text("utf-8"))
    expression = expressions_in(tree)[number]
    remaining = expression.values[:index] + expression.values[index + 1 :]
    expression.values = remaining if len(remaining) > 1 else remaining * 2
    return tree


@contextmanager
def remembering_files() -> Iterator[None]:
    """Read the files of each pair once, while no mutant is in the code that reads them."""
    read, remembered = twins.patch_files, {}

    def patch_files(text: str, versions: object = None) -> object:
        key = text, repr(versions)
        if key not in remembered:
            remembered[key] = read(text, versions)
        return remembered[key]

    twins.patch_files = patch_files
    yield
    twins.patch_files = read


def count_survivors(
    path: Path, tree: ast.Module, functions: list[FunctionType], deciding: dict[Operand, list[Callable[[], None]]]
) -> int:
    survivors = 0
    for number, expression in enumerate(expressions_in(tree)):
        for index, operand in enumerate(expression.values):
            with running(neutralised(path, number, index), path, functions):
                survives = all(map(passes, deciding[path, number, index][::-1][:MOST_TESTS]))
            if survives:
                survivors += 1
                print(f"{path.parent.name}/{path.name}:{operand.lineno}: {ast.unparse(operand)[:110]}", flush=True)
    return survivors


def rule_trees() -> dict[Path, ast.Module]:
    """Return the tree of each module of `check` that the tests import, apart from those that are no rules."""
    paths = [Path(module.__file__) for name, module in sys.modules.items() if name.startswith(f"{check.__name__}.")]
    paths = [path for path in paths if path.stem not in NOT_RULES and "gate" not in path.parts]
    return {path: ast.parse(path.read_text("utf-8")) for path in sorted(paths)}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    signal.signal(signal.SIGVTALRM, stop_test)
    tests = load_tests()
    trees = rule_trees()
    functions = defaultdict(list)
    for candidate in gc.get_objects():
        if isinstance(candidate, FunctionType):
            functions[Path(candidate.__code__.co_filename)].append(candidate)
    deciding = deciding_tests(tests, trees, functions)
    gc.freeze()

    def report(name: str, paths: list[Path]) -> None:
        survivors = sum(count_survivors(path, trees[path], functions[path], deciding) for path in paths)
        total = sum(len(expression.values) for path in paths for expression in expressions_in(trees[path]))
        print(f"{name}: {survivors} of {total} mutants go unnoticed", flush=True)

    readers = [path for path in trees if path.parent.name == "reading" or path.stem == "files"]
    with remembering_files():
        report("rules", [path for path in trees if path not in readers])
    report("reading", readers)


def deciding_tests(
    tests: list[Callable[[], None]], trees: dict[Path, ast.Module], functions: dict[Path, list[FunctionType]]
) -> dict[Operand, list[Callable[[], None]]]:
    """Return, for each operand, the tests in which it settles its expression or gives it its value."""
    deciding = defaultdict(list)
    seen: set[tuple[str, int, int]] = set()

    def report_operand(path: str, number: int, index: int, is_or: bool, value: object) -> object:
        is_default = index > 0 and isinstance(value, str | list | tuple)
        if bool(value) == is_or or is_default:
            seen.add((path, number, index))
        return value

    builtins.report_operand = report_operand
    with ExitStack() as stack:
        for path, tree in trees.items():
            stack.enter_context(running(traced(path, tree), path, functions[path]))
        for test in tests:
            seen.clear()
            test()
            for path, number, index in seen:
                deciding[Path(path), number, index].append(test)
    return deciding


if __name__ == "__main__":
    main()
