"""How a file is read into rows, with its syntax tree and from its hunks."""

import pytest

from tests.check.twins import patch_of

FAR = "\n" * 8


def after(path, old, new, *, whole):
    [file] = patch_of({path: old}, {path: new}, whole=whole).files
    return file.after


@pytest.mark.parametrize(
    ("path", "text", "rows"),
    [
        ("a.py", "x = a + \\\n    b\n", ["x = a + b"]),
        ("a.py", "assert (\n    f(a,\n      b)==1\n)\n", ["assert f(a, b) == 1"]),
        ("a.py", "from . import a\nprint (a)\n", ["from . import a", "print (a)"]),
        ("a.py", "f([\n    (1, 2),\n    (3, 4),\n])\n", ["f([", "(1, 2),", "(3, 4),", "])"]),
        ("a.js", "load()\n  .then(show)\n", ["load().then(show)"]),
        ("a.js", "it(\n  'a',\n  () => {\n    run();\n  },\n);\n", ["it('a', () => {", "run();"]),
        ("a.java", "class A\n{\n  void f()\n  {\n    g (1);\n  }\n}\n", ["class A {", "void f() {", "g(1);"]),
        ("a.c", "#define A\n{\n  f();\n}\n", ["#define A", "{", "f();", "}"]),
        ("a.go", 'import (\n\t"os"\n)\n', ["import (", '"os"', ")"]),
        ("a.rs", "cfg_rt! {\n    fn f() {\n        g();\n    }\n}\n", ["cfg_rt! {", "fn f() {", "g();", "}", "}"]),
    ],
)
@pytest.mark.parametrize("whole", [True, False])
def test_a_wrapped_statement_is_one_row(path, text, rows, whole):
    last = "# end\n" if path.endswith(".py") else "// end\n"
    assert after(path, last, text + last, whole=whole).bare[: len(rows)] == rows


def test_each_row_of_a_table_stays_a_row_in_a_hunk():
    text = "Stream.of(\n  Arguments.of(1, 2),\n  Arguments.of(3, 4));\n"
    assert after("A.java", "// end\n", text + "// end\n", whole=False).bare[1] == "Arguments.of(1, 2),"


def test_only_annotations_that_head_a_definition_are_rows_of_their_own():
    text = "class A { @One @Two void f(@Three int a) {} public @Four int g() {} }\n"
    rows = after("A.java", "\n", text, whole=True).bare
    assert rows[1:5] == ["@One", "@Two", "void f(@Three int a) {}", "public @Four int g() {}"]


def test_a_long_list_cannot_push_its_last_element_out_of_sight():
    names = "".join(f"        field_{number}: {number},\n" for number in range(100))
    source = after("a.rs", "\n", f"fn f() -> A {{\n    A {{\n{names}        last: todo!(),\n    }}\n}}\n", whole=True)
    assert "last: todo!()," in source.code


@pytest.mark.parametrize(
    ("path", "top", "hunk", "code"),
    [
        ("a.py", '"""', 'raise it\n"""\nrun(@@)\n', "run(2)"),
        ("a.py", "", 'x = """\nraise it @@\n"""\n', 'x = "···'),
        ("a.py", "", 'x = 1  # """\nrun(@@)\n', "run(2)"),
        ("a.py", "", 'def f():\n    """Say @@."""\n    run()\n', '"···'),
        ("a.py", "x = (a", " * b\n * c(@@))\n", "* c(2))"),
        ("a.rb", "", "run(<<~A, @@)\n  it's (\nA\nstop\n", "run(<<~A, 2)"),
        ("a.rb", "run(<<~END)", "  it's (\nEND\nstop(@@)\n", "stop(2)"),
        ("a.rb", "", "run(%r{#{a}}, @@)\n", 'run("···, 2)'),
        ("a.js", "run(`", "  `)\nstop(`\\``, @@)\n", 'stop("···, 2)'),
        ("a.js", "/*", " * Don't.\n */\nrun(@@);\n", "run(2);"),
    ],
)
def test_a_hunk_may_begin_inside_a_string_or_a_comment(path, top, hunk, code):
    source = after(path, top + FAR + hunk.replace("@@", "1"), top + FAR + hunk.replace("@@", "2"), whole=False)
    assert [source.code[row] for row in source.changed] == [code]


def test_remarks_are_the_comments_on_a_row_and_directly_above_it():
    source = after("a.py", "\n", "a()  # one\n# two\nb()  # three\n", whole=True)
    assert source.remarks([2]) == "# two # three"


def test_decorators_may_span_rows_and_end_at_their_block():
    text = "@outer\nclass A:\n    @cases([(1, 2), (3, 4)])\n    @slow\n    def f(self): ...\n"
    source = after("a.py", "\n", text, whole=True)
    assert [source.code[row] for row in source.decorators(source.code.index("def f(self):"))] == ["@slow", "@cases(["]


@pytest.mark.parametrize("whole", [True, False])
def test_a_row_that_loses_one_of_its_lines_has_changed(whole):
    source = after("a.py", "f(\n    a,\n    b,\n)\ng()\n", "f(\n    a,\n)\ng()\n", whole=whole)
    assert [source.bare[row] for row in source.changed] == ["f(a)"]
