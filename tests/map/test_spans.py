import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.map.outline import SourceFile, outline_file
from outrider.engine.map.pieces import cut_pieces
from outrider.engine.records import to_json
from outrider.workflows.map import map_repository
from tests.map.samples import SAMPLES
from tests.repositories import Repository

FILLER = "".join(f"    def step{n}(self):\n        if self.ready:\n            return {n}\n\n" for n in range(120))
CART = f"class Cart:\n{FILLER}    @cached\n    def total(self):\n        return round(self.cents)\n"
STAGES = "".join(f"    stage{n} = {n}\n    if stage{n}:\n        note({n})\n\n" for n in range(40))
TOKEN = "ghp_" + "Zq7Lw2Xc9Vb4Nm1Kj8Hg5Fd3Sa6Po0IuYtRe"


def spans(repo, task):
    return map_repository(repo, task=task).spans


def lines_of(repo, span):
    return "\n".join((repo.path / span.path).read_text().split("\n")[span.line - 1 : span.end_line])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_named_function_comes_first_with_its_decorator(repo, ending):
    repo.write({"cart.py": CART.replace("\n", ending), "ship.py": "def send():\n    pass\n"})
    found = spans(repo, "`total` rounds the cents down")
    assert (found[0].path, found[0].line, found[0].end_line, found[0].name) == ("cart.py", 482, 484, "Cart.total")
    assert [span.score for span in found] == sorted((span.score for span in found), reverse=True)
    assert 300 <= sum(span.end_line - span.line + 1 for span in found) < 330


def test_a_long_function_gives_its_telling_part(repo):
    repo.write({"ship.py": f"def send():\n{STAGES}    raise Overweight('parcel is too heavy')\n{STAGES}"})
    best = spans(repo, "Crash\nError: parcel is too heavy")[0]
    assert best.name == "send" and "Overweight" in lines_of(repo, best)
    assert best.end_line - best.line < 60


@pytest.mark.parametrize(
    "pointer",
    [
        'Traceback (most recent call last):\n File "/x/cart.py", line 230, in a\n File "/x/cart.py", line 403, in b',
        "cart.py:230: in a\n    b()\ncart.py:403: in b\nE   ValueError",
        "See https://example.com/o/r/blob/main/cart.py#L403",
    ],
)
def test_the_line_that_a_task_points_to_comes_first(repo, pointer):
    repo.write({"cart.py": CART})
    best = spans(repo, f"Crash\n{pointer}")[0]
    assert best.line <= 403 <= best.end_line


def test_a_language_without_a_grammar_has_spans_too(repo):
    repo.write({"ship.php": f"<?php\n{STAGES}refund($voucher);\n{STAGES}"})
    best = spans(repo, "A voucher is not refunded")[0]
    assert best.name == "" and "voucher" in lines_of(repo, best)


def test_nothing_vendored_generated_or_minified_and_no_test_unless_it_is_the_task(repo):
    code = "function refund(voucher) { return voucher }\n"
    unwanted = {"vendor/a.js": code, "b.js": f"// @generated\n{code}", "c.js": code.strip() * 40, "d.test.js": code}
    repo.write({"shop.js": code, **unwanted})
    assert {span.path for span in spans(repo, "refund loses the voucher in shop")} == {"shop.js"}
    assert spans(repo, "d.test.js is flaky")[0].path == "d.test.js"
    assert spans(repo, "zzyzx") == spans(repo, None) == ()


def test_credentials_are_hidden_and_ordinary_code_is_not(repo):
    code = f'def login(user, key="{TOKEN}", password="hunter22", token: Token = None):\n    return user\n'
    repo.commit({"auth.py": code}, f"Fix the login {'x' * 70} {TOKEN}")
    result = map_repository(repo, task=f"The login fails with key {TOKEN}")
    assert 'key="[redacted]", password="[redacted]", token: Token = None' in result.outline
    assert not re.search("ghp_|Zq7|hunter", to_json(result))


@pytest.mark.parametrize("path", SAMPLES)
def test_every_definition_starts_in_a_piece(path):
    text = SAMPLES[path][0]
    symbols = outline_file(SourceFile(path, text)).symbols
    pieces = cut_pieces(symbols, text)
    assert all(any(piece.line <= symbol.line <= piece.end_line for piece in pieces) for symbol in symbols)


LINES = ["def f():", "class A:", "    def g(self):", "        if x: pass", '    """', "", "# note", "@a", "x = 1"]


@given(st.lists(st.sampled_from(LINES), max_size=90))
def test_pieces_are_short_and_hold_each_written_line_once(lines):
    text = "\n".join(lines)
    pieces = cut_pieces(outline_file(SourceFile("a.py", text)).symbols, text)
    assert all(first.end_line < second.line for first, second in pairwise(pieces))
    assert all(piece.end_line - piece.line < 30 for piece in pieces)
    held = {number for piece in pieces for number in range(piece.line, piece.end_line + 1)}
    assert held >= {number for number, line in enumerate(lines, 1) if line}


SITE = {
    "web/urls.ts": "import { pad } from './text'\nexport function parseURL(relative) {\n  return pad(relative)\n}\n",
    "web/text.ts": "export function pad(s) {\n  throw new Error('cannot pad empty strings')\n}\n",
    "web/join_paths.py": "def join_relative_url(base):\n    # Joins the totals.\n    return base\n",
    "web/urls.test.ts": "import { parseURL } from './urls'\n",
    "other/urls.ts": "export const empty = 1\n",
}
WORDS = "joinRelativeURL `parse_url` pad total joining Error: cannot empty strings web/text.ts urls.ts:2 paths \n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    repo = Repository(tmp_path_factory.mktemp("site"))
    repo.commit(SITE, "Start")
    repo.commit({"web/text.ts": SITE["web/text.ts"] + "\n"}, "Pad the totals")
    return repo


def check_reason(path, reason, task):
    quoted = re.findall("`([^`]+)`", reason)
    if reason.startswith("has "):
        assert quoted and all(words in SITE[path] for words in quoted)
    elif reason.startswith("defines"):
        assert quoted and all(re.search(rf"(def|function|const) {name}\b", SITE[path]) for name in quoted)
    elif reason.startswith("its path has"):
        assert quoted and all(word in path for word in quoted)
    elif reason.startswith("changed by"):
        assert quoted == ["Start"] or (quoted, path) == (["Pad the totals"], "web/text.ts")
    elif found := re.match(r"its module is imported by (\S+),", reason):
        assert (found[1], path) in [("web/urls.ts", "web/text.ts"), ("web/urls.test.ts", "web/urls.ts")]
    elif re.fullmatch("the task .* it", reason):
        assert path in task


@given(st.lists(st.sampled_from(WORDS.split(" ")), min_size=1, max_size=8).map(" ".join).filter(str.strip))
def test_every_reason_is_true_as_worded(site, task):
    for file in map_repository(site, task=task).files:
        for reason in file.reasons:
            check_reason(file.path, reason, task)


def test_a_file_with_part_of_a_name_is_said_to_have_that_part(site):
    reasons = {file.path: file.reasons for file in map_repository(site, task="joinRelativeURL is wrong").files}
    assert "; ".join(reasons["web/urls.ts"]).count("'s words `relative`, `URL`") == 1
