import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.map.outline import MAX_FILE_BYTES, SourceFile, build_repo_map, outline_file, render_repo_map
from outrider.engine.records import to_data
from outrider.engine.toolchain.languages import LANGUAGES, Language, parsed_language_of
from outrider.engine.toolchain.syntax import ParseError, parse
from outrider.errors import InputError
from outrider.operations import call
from tests.map.samples import SAMPLES


def outline(path, text):
    return render_repo_map(build_repo_map([SourceFile(path, text)]))


@pytest.fixture(scope="module")
def entries():
    return build_repo_map([SourceFile(path, source) for path, (source, _) in SAMPLES.items()])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("path", SAMPLES)
def test_signatures_are_whole_and_bodies_stay_out(path, ending):
    source, expected = SAMPLES[path]
    assert outline(path, source.replace("\n", ending)) == expected
    assert "SECRET" not in expected


def test_every_language_has_a_sample():
    assert {parsed_language_of(path) for path in SAMPLES} == {row for row in LANGUAGES.values() if row.wheel}


def test_symbols_have_kinds_names_and_spans():
    (entry,) = build_repo_map([SourceFile("é.py", "# é\nclass Café:\n    def open(self):\n        pass\n")])
    found = [(symbol.kind, symbol.name, symbol.line, symbol.end_line, symbol.depth) for symbol in entry.symbols]
    assert found == [("class", "Café", 2, 4, 0), ("method", "open", 3, 4, 1)]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def before(): pass\nx = = 1\ndef broken(a, $b):\n    return SECRET\ndef after(): pass\n"),
        ("a.ts", "function before() {}\nfunction broken(a: , b) { return SECRET }\nfunction after() {}\n"),
        ("a.c", "void before() {}\nint broken(int a,, int b) { return SECRET; }\nvoid after() {}\n"),
    ],
)
def test_syntax_errors_spare_the_rest(path, source):
    text = outline(path, source)
    assert "before()" in text and "after()" in text and "SECRET" not in text


@pytest.mark.parametrize(
    ("path", "source", "signatures"),
    [
        ("a.js", "const names = users.map((user) => user.name), any = ALL.some((a) => a);", []),
        ("a.cs", "namespace Shop;\nclass Cart { int size = 1; }", ["namespace Shop", "class Cart"]),
        ("a.cpp", "int read(const Specs& specs = {}) { return 1; }", ["int read(const Specs& specs = {})"]),
    ],
    ids=["a call's result", "a namespace for the file", "empty braces as a default"],
)
def test_where_a_grammar_misleads(path, source, signatures):
    assert [symbol.signature for symbol in outline_file(SourceFile(path, source)).symbols] == signatures


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("notes.txt", "def f(): pass", "unsupported language"),
        ("py", "def f(): pass", "unsupported language"),
        ("a.py", "def f(): pass\0", "binary"),
        ("a.py", "#" * (MAX_FILE_BYTES + 1), "larger than 2 MiB"),
        ("a.py", "(" * 50_000, "parsing stalled"),
        ("a.sh", "<<A\n" * 8_000, "parsing stalled"),
        ("a.java", "class A { int x = " + "a</*>*/{b;}," * 400 + "; }", "parsing stalled"),
    ],
    ids=["extension", "no extension", "binary", "oversized", "loose tokens", "too many steps", "open angles"],
)
def test_a_skipped_file_has_its_reason_and_stops_nothing(path, text, reason):
    skipped, good = build_repo_map([SourceFile(path, text), SourceFile("b.py", "def g(): pass")])
    assert (skipped.skipped, good.symbols[0].name) == (reason, "g")


def test_the_callers_clock_ends_a_parse():
    assert outline_file(SourceFile("a.py", "x = 1\n" * 500), lambda: True).skipped == "parsing stalled"


def test_a_missing_grammar_is_named():
    with pytest.raises(ParseError, match="the cobol grammar failed to load"):
        parse(b"", Language("cobol", ("cob",), "cobol", "tree_sitter_no_such_wheel", "language", ""))


@given(st.integers(0, 2600))
def test_the_budget_holds_and_cuts_are_marked(entries, budget):
    whole, text = render_repo_map(entries, 10**6), render_repo_map(entries, budget)
    assert len(text) <= budget
    assert all(line in whole.splitlines() or line.lstrip().startswith("…") for line in text.splitlines())
    assert text == whole or budget < 2 or any(line.lstrip().startswith("…") for line in text.splitlines())


def test_a_cut_says_how_much_is_left_out(entries):
    assert (
        render_repo_map(entries[:1], 90)
        == "a.py\n  2: class Cart(Base, metaclass=Meta)\n  14: def home()\n  … 3 more\n"
    )
    assert render_repo_map(entries, 20) == "… 12 more files\n"
    whole = render_repo_map(entries, 10**6)
    assert render_repo_map(entries, len(whole)) == whole


@given(st.sampled_from(list(SAMPLES)), st.integers(0, 400), st.integers(0, 40), st.text(max_size=5))
def test_damaged_source_gives_symbols_within_the_file(path, start, length, noise):
    source = SAMPLES[path][0]
    text = source[:start] + noise + source[start + length :]
    for symbol in build_repo_map([SourceFile(path, text)])[0].symbols:
        assert 1 <= symbol.line <= symbol.end_line <= text.count("\n") + 1
        assert "\n" not in symbol.signature


def test_a_path_cannot_add_lines_or_steer_a_terminal():
    assert outline("a\n\x1b[2Jb.py", "") == "a \ufffd[2Jb.py\n"


def test_the_pair_is_served_as_operations():
    entries = to_data(call("build_repo_map", {"files": [{"path": "a.go", "text": "package a\nfunc F() {}"}]}))
    assert entries[0]["symbols"][0]["endLine"] == 2
    assert call("render_repo_map", {"entries": entries, "budget": 100}) == "a.go\n  2: func F()\n"
    with pytest.raises(InputError, match="budget"):
        call("render_repo_map", {"entries": entries, "budget": -1})
