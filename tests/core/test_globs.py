import random
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.globs import GOAL_SPEC, GUARDRAIL, MANIFEST, blocking_pattern

MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@settings(max_examples=1000)
@given(st.text("ab/*?", min_size=1, max_size=7), st.text("ab/", min_size=1, max_size=7))
def test_agrees_with_a_backtracking_matcher(pattern, path):
    expression = re.sub(r"\*\*/|\*\*|\*|\?", lambda found: MEANINGS[found[0]], pattern + "**" * pattern.endswith("/"))
    assert GOAL_SPEC.matches(pattern, path) == bool(re.fullmatch(expression, path))


@pytest.mark.parametrize(("dialect", "expected"), [(GOAL_SPEC, False), (GUARDRAIL, False), (MANIFEST, True)])
def test_only_a_manifest_star_crosses_folders(dialect, expected):
    assert dialect.matches("*.md", "docs\\Guide.MD") is expected


@pytest.mark.parametrize("dialect", [GOAL_SPEC, GUARDRAIL, MANIFEST])
def test_a_pattern_that_would_backtrack_for_ever_ends(dialect):
    assert not dialect.matches("*a" * 120 + "*b", "b" + "a" * 4000)


@pytest.mark.parametrize(
    ("patterns", "blocked", "free"),
    [
        (["db"], "db/m/1.sql", "dbx/1.sql"),
        (["db"], "src/db/1.sql", "src/db.py"),
        (["db/*"], "db/m/1.sql", "src/db/1.sql"),
        (["*.sql"], "db/m/1.SQL", "db/m/1.sqlite"),
        (["/db"], "db/m/1.sql", "src/db/1.sql"),
        (["./db"], "db/m/1.sql", "src/db/1.sql"),
        (["db/"], "src/db/1.sql", "src/db"),
        (["db\\m"], "db/m/1.sql", "db/n/1.sql"),
        (["*.[ch]"], "src/a.h", "src/a.o"),
        (["app/[id].js"], "app/[id].js", "app/x.js"),
        (["db/**.sql"], "db/m/1.sql", "db/m/1.txt"),
        (["*.sql", "!seed.sql"], "db/1.sql", "db/seed.sql"),
    ],
)
def test_a_blocked_path_may_be_spelled_in_either_dialect(patterns, blocked, free):
    assert blocking_pattern(patterns, blocked) == patterns[0]
    assert blocking_pattern(patterns, free) is None


def test_blocked_paths_agree_with_git(repo):
    choose = random.Random(1)
    parts = ["a", "b", "ab", "*", "**", "a*", "*b", "?", "[ab]", "[!a]", "[^b]b"]
    paths = ["/".join(choose.choices(["a", "b", "ab", "bb"], k=choose.randint(1, 4))) for _ in range(40)]

    def pattern():
        middle = "/".join(choose.choices(parts, k=choose.randint(1, 3)))
        return choose.choice(["", "", "/", "!"]) + middle + choose.choice(["", "", "/"])

    for _ in range(60):
        patterns = [pattern() for _ in range(choose.randint(1, 3))]
        repo.write({".gitignore": "\n".join(patterns)})
        line = ["git", "check-ignore", "--stdin"]
        ignored = subprocess.run(line, cwd=repo, input="\n".join(paths), capture_output=True, text=True).stdout.split()
        for path in paths:
            by_goal_spec = any(GOAL_SPEC.matches(pattern.lstrip("/"), path) for pattern in patterns)
            assert bool(blocking_pattern(patterns, path)) == (path in ignored or by_goal_spec), (patterns, path)
