"""`syntax_error` in whole files: real mistakes in each language, and valid code that a parser may not know."""

import pytest

from outrider.engine.check.rules.syntax_errors import syntax_errors
from tests.check.twins import patch_of

# Each is a file that parses, with `@@` where a line is added.
FILES = {
    "src/a.py": "def f(x):\n    y = x\n@@\n    return y\n",
    "src/a.js": "function f(x) {\n  let y = x;\n@@\n  return y;\n}\n",
    "src/a.ts": "function f(x: number) {\n  let y = x;\n@@\n  return y;\n}\n",
    "src/a.tsx": "function f(x: number) {\n  let y = x;\n@@\n  return <b>{y}</b>;\n}\n",
    "src/top.ts": "const a = 1;\n@@\n",
    "a/a.go": "package a\n\nfunc f(x int) int {\n\ty := x\n@@\n\treturn y\n}\n",
    "a/top.go": "package a\n\n@@\n",
    "src/a.rs": "fn f(x: u8) -> u8 {\n    let y = x;\n@@\n    y\n}\n",
    "src/top.rs": "use std::io;\n@@\n",
    "src/A.java": "class A {\n  int f(int x) {\n    int y = x;\n@@\n    return y;\n  }\n}\n",
    "src/Top.java": "@@\nclass Top {}\n",
    "lib/a.rb": "def f(x)\n  y = x\n@@\n  y\nend\n",
    "src/a.c": "int f(int x) {\n  int y = x;\n@@\n  return y;\n}\n",
    "src/a.cpp": "int f(int x) {\n  int y = x;\n@@\n  return y;\n}\n",
    "src/top.cpp": "#include <map>\n@@\n",
    "src/A.cs": "class A {\n  int F(int x) {\n    int y = x;\n@@\n    return y;\n  }\n}\n",
    "src/Top.cs": "static class Top {\n@@\n}\n",
    "bin/a.sh": "set -e\n@@\necho done\n",
    "data/a.json": '{\n@@\n  "a": 1\n}\n',
    "tsconfig.json": '{\n@@\n  "a": 1\n}\n',
    "data/commented.json": '{\n  // Why.\n@@\n  "a": 1\n}\n',
    "data/a.yml": "a: 1\n@@\nz: 2\n",
    "data/a.toml": "a = 1\n@@\n",
}


def errors(path, line):
    before, after = FILES[path].replace("@@\n", ""), FILES[path].replace("@@", line)
    return list(syntax_errors(patch_of({path: before}, {path: after})))


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("src/a.py", "      z = 1"),
        ("src/a.py", "    if y\n        pass"),
        ("src/a.py", "    print 'y'"),
        ("src/a.py", "    break"),
        ("src/a.py", "    z = f'{y'"),
        ("src/a.py", "    z = “y”"),
        ("src/a.js", "  let z = ;"),
        ("src/a.js", "  const z = { a: 1 b: 2 };"),
        ("src/a.js", "  if (y) {"),
        ("src/a.js", "  const z = 'open;"),
        ("src/a.js", "  const z = `${y}` +* 2;"),
        ("src/a.ts", "  let z: = 1;"),
        ("src/a.tsx", "  const z = <b>text;"),
        ("a/a.go", "\tz := := 1"),
        ("a/a.go", "\tif y > 1\n\t\ty++\n\t}"),
        ("src/a.rs", "    let z = y + 1\n    let w = z;"),
        ("src/a.rs", "    let z = vec![y]\n    let w = z;"),
        ("src/a.rs", "    let = 1;"),
        ("src/A.java", "    int z = y + 1"),
        ("src/A.java", "    else { y++; ) }"),
        ("lib/a.rb", "  if y > 1\n    y += 1"),
        ("lib/a.rb", "  if y > 1\n    y = { a => 1 }"),
        ("lib/a.rb", "  z = = 1"),
        ("src/a.c", "  int z = y + 1"),
        ("src/a.c", "  char *z = NULL"),
        ("src/a.c", "  if (y > MAX) {"),
        ("src/a.cpp", "  auto z = y +;"),
        ("src/A.cs", "    int z = y + 1"),
        ("src/A.cs", "    int z = y * 2"),
        ("bin/a.sh", 'if [ -f a ]; then\n  echo "a"'),
        ("bin/a.sh", 'echo "open'),
        ("bin/a.sh", "echo 'open"),
        ("bin/a.sh", "f() {\n  echo a"),
        ("bin/a.sh", "if [ -f a ]\n  echo a\nfi"),
        ("src/a.js", "  const z = { a: 1 b: 2 };\n\n\n  using w = open();"),
        ("src/a.rs", "    if y { the first one is what we want"),
        ("data/a.yml", "b: $HOME: c"),
        ("data/a.json", '  "b": 2'),
        ("data/a.json", "  // Why."),
        ("tsconfig.json", '  "b": 2 // Why.'),
        ("data/commented.json", '  "b" 2,'),
        ("data/a.yml", "  b: 2"),
        ("data/a.yml", "b: [1, 2"),
        ("data/a.yml", "b: ${{ inputs.b }}: c"),
        ("data/a.toml", "b = "),
        ("data/a.toml", "a = 2"),
    ],
)
def test_a_mistake_is_an_error(path, line):
    [error] = errors(path, line)
    assert (error.code, error.severity) == ("syntax_error", "error")


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("src/a.py", "    type Pair[T] = tuple[T, T]"),
        ("src/a.py", "    def first[T = int](items: list[T]) -> T: ..."),
        ("src/a.py", '    z = f"{y["key"]}"'),
        ("src/a.py", '    z = f"{\n        y\n    }"'),
        ("src/a.py", '    z = t"{y}"'),
        ("src/a.py", "    try:\n        pass\n    except OSError, ValueError:\n        pass"),
        ("src/a.py", "    z = [*part for part in y]"),
        ("src/a.py", "    z = '\\d' + 'é'"),
        ("src/a.js", "  using z = open();"),
        ("src/a.js", "  const z = /[\\p{L}--[a-z]]/v;"),
        ("src/a.js", "  const z = <a href='?a=1&b'>Tom & Jerry</a>;"),
        ("src/a.js", '  const z = <a class="b" />;'),
        ("lib/a.rb", "  z = [:$', :$&]"),
        ("src/a.tsx", '  const z = <a href="?a=1&b">Tom & Jerry :)</a>;'),
        ("src/a.ts", "  await using z = open();"),
        ("src/a.ts", "  const z = sql<{ id: number }>`select 1`;"),
        ("src/a.ts", "  const z = load<typeof import('./z')>();"),
        ("src/top.ts", "import defer * as z from './z';"),
        ("src/top.ts", "export type * from './z';"),
        ("src/top.ts", "export { z } from './z.json' with { type: 'json' };"),
        ("src/top.ts", "interface Box<in out T> { value: T }"),
        ("src/top.ts", "interface Call {\n  <T>(a: T): T\n  <T>(a: T, b: T): T\n}"),
        ("src/top.ts", "class Z { static accessor z = 1; abstract = 2 }"),
        ("src/top.ts", "type Z = import('./z').Z[];"),
        ("a/a.go", "\tz := new(y + 1)"),
        ("a/top.go", "type Set[T comparable] = map[T]bool"),
        ("a/top.go", "func (s Set) Map[T any](f func() T) {}"),
        ("src/a.rs", "    if let Some(z) = g() && z > 1 {}"),
        ("src/a.rs", "    let z = &raw const y;"),
        ("src/a.rs", "    let raw = 1; g(&raw);"),
        ("src/a.rs", "    let z = async || 1;"),
        ("src/a.rs", "    let Z { #[cfg(unix)] a, .. } = g();"),
        ("src/top.rs", 'unsafe extern "C" {\n    pub safe fn abs(x: i32) -> i32;\n}'),
        ("src/top.rs", "#[unsafe(no_mangle)]\nfn z<'a>(a: &'a u8) -> impl Sized + use<'a> {}"),
        ("src/top.rs", "pub macro z($a:expr) { $a }"),
        ("src/top.rs", "macro_rules! z { ($a:tt ~ $) => {}; }"),
        ("src/top.rs", "impl<T: [const] Z> const Y for T {}"),
        ("src/top.rs", "struct Z<T> where T: Y;"),
        ("src/A.java", "    switch (o) { case Point(int a, _) when a > 0 -> y++; default -> {} }"),
        ("src/A.java", "    if (o instanceof a.b.Point(var a)) y++;"),
        ("src/A.java", "    class B { B(String @Nullable ... names) { int z = 1; super(); } }"),
        ("src/Top.java", "import module java.base;"),
        ("lib/a.rb", "  z = y\n    && x"),
        ("lib/a.rb", "  y => {z:}\n  g(z:)"),
        ("src/a.c", "  list_for_each(y, items) { y++; }"),
        ("src/a.c", "  TRY {\n    g(y,\n      x);\n  }\n  CATCH(...) {}"),
        ("src/a.c", "  y = va_arg(args, unsigned int *);"),
        ("src/a.c", "#ifdef A\n  if (x) {\n#else\n  if (y) {\n#endif\n  }"),
        ("src/a.c", "  switch (y) { case 1 ... 3: break; }"),
        ("src/a.c", '  printf("%" PRIu64 "\\n", y);'),
        ("src/a.cpp", "  if consteval { y++; }"),
        ("src/a.cpp", "  emit changed(y);"),
        ("src/top.cpp", "struct Z { void f(this Z& self); };"),
        ("src/top.cpp", "class API_EXPORT Z : public Y {\n  Q_OBJECT\npublic slots:\n  void f();\n};"),
        ("src/top.cpp", "class Z {\n  Z() : memory(std::make_shared<memory>()) {}\n};"),
        ("src/top.cpp", "export module z;"),
        ("src/A.cs", "    int[] z = [1, .. others];"),
        ("src/A.cs", "    other?.Name = null;"),
        ("src/A.cs", "    var z = nameof(List<>);"),
        ("src/A.cs", "    var z = y\n#if A\n      + 1\n#endif\n      ;"),
        ("src/Top.cs", "  extension(string text) { public bool IsEmpty => text.Length == 0; }"),
        ("src/Top.cs", "  static void F<T>() where T : allows ref struct {}"),
        ("bin/a.sh", 'exec {fd}<>"$1"; echo "${a[@]@Q}" $((10#$n))'),
        ("bin/a.sh", """exec {fd}<>"$(echo "it's")" """),
        ("bin/a.sh", "cat <<A; cat <<B\nif\nA\nB"),
        ("tsconfig.json", '  // Why.\n  "b": ["https://a.example", "a,]",],'),
        ("data/commented.json", '  /* So. */ "b": 2,'),
        ("data/a.json", '  "b": {{ b }},'),
        ("data/a.json", '  "b": ${B},'),
        ("data/a.yml", "b: !Ref c\n---"),
        ("data/a.yml", "{{- if .Values.b }}\nb: 1\n{{- end }}"),
        ("data/a.yml", "<% if b %>\nb: 1\n<% end %>"),
        ("data/a.toml", "b = {\n  c = 1,\n}"),
    ],
)
def test_valid_code_is_no_error(path, line):
    assert errors(path, line) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/fixtures/a.py", "def f(:\n"),
        ("tests/parser/invalid_call.js", "f(;\n"),
        ("{{cookiecutter.name}}/a.py", "import {{ name }}\n"),
        ("templates/app/models.py", "class {{ model }}:\n    pass\n"),
        ("src/types.js", "// @flow\ntype A = {| a: 1 |};\n"),
        ("i18n/de.ts", '<?xml version="1.0"?>\n<TS version="2.1"></TS>\n'),
        ("data/new.json", '// Why.\n{"a": 1}\n'),
        ("data/lines.json", '{"a": 1}\n{"a": 2}\n'),
        ("src/link.js", "../../lib/a.js\n"),
        ("data/empty.json", "\n"),
        ("src/deep.py", "x = " + "-" * 20_000 + "1\n"),
    ],
)
def test_a_file_that_is_not_meant_to_parse_is_no_error(path, text):
    assert list(syntax_errors(patch_of({}, {path: text}))) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("data/a.json", '{"a": 1,}\n'),
        ("package.json", '// Why.\n{"a": 1}\n'),
        ("data/a.json", '{"a": 1}\n}\n'),
        ("data/a.json", '{"a": 1} {"a": 2}\n'),
        ("data/a.json", '{"a": 1\n{"a": 2}\n'),
        ("tests/helpers.py", "def f(:\n"),
        ("src/a.js", "const a = {{ b }};\n"),
    ],
)
def test_a_new_file_that_only_resembles_one_of_those_is_an_error(path, text):
    assert len(list(syntax_errors(patch_of({}, {path: text})))) == 1


@pytest.mark.parametrize(("line", "count"), [("  int z = y + 1", 1), ("  int z = y + 1;", 0), ("  EACH(y) g(y);", 0)])
def test_a_new_error_is_told_from_the_macros_that_a_file_already_has(line, count):
    before = "int g(void) { return va_arg(a, unsigned int *); }\n\n\n" + FILES["src/a.c"]
    patch = patch_of({"a/a.c": before.replace("@@\n", "")}, {"a/a.c": before.replace("@@", line)})
    assert len(list(syntax_errors(patch))) == count


@pytest.mark.parametrize(("path", "line", "number"), [("data/a.toml", "b = \nc = 1", 2), ("src/a.py", "    break", 3)])
def test_the_parser_gives_the_line(path, line, number):
    assert [error.line for error in errors(path, line)] == [number]


@pytest.mark.parametrize("path", ["tests/test_errors.py", "src/errors.py", "templates/tags.py", "package.json"])
def test_a_new_file_is_parsed_even_in_a_bare_diff(path):
    [error] = syntax_errors(patch_of({}, {path: "// a\n{]\n"}, whole=False))
    assert error.path == path


@pytest.mark.parametrize(
    ("path", "before"),
    [("a/a.py", "print 'a'\n"), ("a/a.js", "let a = ;\n"), ("a/a.json", "{]\n"), ("a/a.yml", "a: [\n")],
)
def test_an_error_that_the_base_had_is_not_the_patchs(path, before):
    assert list(syntax_errors(patch_of({path: before}, {path: f"\n{before}\n"}))) == []


def test_a_new_error_is_found_beside_syntax_that_the_parser_lacks():
    before = "type A = int\n\n\ndef f():\n    return 1\n"
    [error] = syntax_errors(patch_of({"a/a.py": before}, {"a/a.py": before.replace("return 1", "return 1 +* 2 2")}))
    assert error.line == 5


def test_the_finding_points_at_the_line():
    [error] = errors("src/a.rs", "    if y > 1 {")
    assert (error.line, error.excerpt.strip()) == (3, "if y > 1 {")
