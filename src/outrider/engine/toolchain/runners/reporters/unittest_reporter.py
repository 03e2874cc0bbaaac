"""Runs `unittest ...`, `django test ...` or `manage.py test ...`, and records the results in events.jsonl.

It runs in the project's own interpreter, which may be as old as Python 3.6.
"""

import json
import os
import re
import runpy
import sys
import time
import traceback
import unittest
from typing import Any, Callable, Dict  # noqa: UP035

EVENTS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "events.jsonl")
KINDS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}

events: Dict[str, Dict[str, Any]] = {}  # noqa: UP006
clock = time.perf_counter  # Tests often replace the one in `time`.
started = [clock()]


def describe(test: Any) -> "dict[str, Any]":
    if type(test).__name__ == "_FailedTest":
        return {"kind": "load-error", "titles": [test._testMethodName]}
    # An error in a fixture is named like `setUpClass (module.Class)`.
    name = re.sub(r"^(\w+) \((.*)\)$", r"\2.\1", test.id())
    file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
    code = getattr(getattr(test, getattr(test, "_testMethodName", ""), None), "__code__", None)
    line = code.co_firstlineno if code is not None and code.co_filename == file else None
    return {"titles": [name], "file": file, "line": line}


def record(kind: str, test: Any, error: Any) -> None:
    test = getattr(test, "test_case", test)  # A subtest counts towards its test.
    earlier = events.get(test.id(), {})
    if earlier.get("kind") == "failed" and kind != "failed":
        return
    output = "".join(traceback.format_exception(*error)) if kind == "failed" and error else ""
    event = {"kind": kind, "output": earlier.get("output", "") + output, "seconds": clock() - started[0]}
    events[test.id()] = {**event, **describe(test)}


def recording(name: str, kind: str) -> Callable[..., None]:
    original = getattr(unittest.TextTestResult, name)

    def method(result: Any, test: Any, *details: Any) -> None:
        error = details[-1] if details else None
        if name != "addSubTest" or error is not None:
            record(kind, test, error)
        original(result, test, *details)

    return method


def watch_results() -> None:
    result_class: Any = unittest.TextTestResult
    start_test = result_class.startTest

    def start(result: Any, test: Any) -> None:
        started[0] = clock()
        start_test(result, test)

    def finish(result: Any) -> None:
        # This is also called while an exception, such as that of Ctrl-C, ends the run.
        ending = [] if sys.exc_info()[0] else [{"kind": "end"}]
        with open(EVENTS, "w") as file:
            file.writelines(json.dumps(event) + "\n" for event in [*events.values(), *ending])

    for name, kind in KINDS.items():
        setattr(result_class, name, recording(name, kind))
    result_class.startTest = start
    result_class.stopTestRun = finish
    result_class.stop = lambda result: None  # This turns `--failfast` off.


def watch_loading() -> None:
    loader_module: Any = unittest.loader
    loader_class = loader_module.TestLoader
    match_path, load_name = loader_class._match_path, loader_class.loadTestsFromName
    chosen = {os.path.realpath(path) for path in json.loads(os.environ.pop("OUTRIDER_TEST_FILES", "[]"))}

    def match_chosen(loader: Any, name: str, path: str, pattern: str) -> Any:
        return match_path(loader, name, path, pattern) and (not chosen or os.path.realpath(path) in chosen)

    def load_or_report(loader: Any, name: str, module: Any = None) -> Any:
        try:
            return load_name(loader, name, module)
        except Exception:  # unittest itself goes on only after an ImportError.
            return loader_module._make_failed_import_test(name, loader.suiteClass)[0]

    loader_class._match_path = match_chosen
    loader_class.loadTestsFromName = load_or_report


if __name__ == "__main__":
    watch_results()
    watch_loading()
    del sys.argv[0]
    if not sys.argv[0].endswith(".py"):
        sys.path[0] = os.getcwd()
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        runpy.run_path(sys.argv[0], run_name="__main__")
