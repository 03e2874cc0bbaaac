import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.toolchain.commands import mentioned_families
from outrider.engine.toolchain.languages import LANGUAGES, extensions_of, language_of
from outrider.engine.toolchain.roles import describe_file, strip_test_affix

ROLES = {
    "test": """
        shop/tests.py tests/conftest.py conftest.py pkg/test_tax.py pkg/tax_test.py testing/python/collect.py test.js
        src/tax.test.ts src/tax.spec.tsx src/__tests__/tax.js src/__mocks__/fs.js types/index.test-d.ts e2e/login.ts
        pkg/tax_test.go src/parser/tests.rs tests/cli.rs spec/tax_spec.rb spec/support/helpers.rb lib/tax_unittest.cc
        core/src/test/java/com/example/Helper.java app/src/androidTest/kotlin/Screen.kt App.UnitTests/Helper.cs
        it/TaxIT.java Sources/TaxTests.swift t/basic.t integration-tests/run.py tests/fixtures/test_loading.py
        test/cli.bats app/test.py tests/vite.config.test.ts
    """,
    "source": """
        src/werkzeug/test.py numpy/testing/utils.py src/latest.py src/contest.go cmd/test.go pkg/api_spec.py
        src/main/java/com/example/TypeSpec.java src/main/java/org/acme/spec/Key.java src/external/api.ts
        packages/test-runner/src/index.ts src/Spec.tsx src/ABTest.tsx scripts/release.sh app/Page.vue lib/a.ex
    """,
    "fixture": "testdata/a.go tests/data/a.json src/__snapshots__/a.ts.snap tests/cassettes/a.yaml tests/ui/a.rs",
    "generated": "dist/index.js app.min.js api/user.pb.go src/generated/a.ts",
    "vendored": "vendor/a/a_test.go src/pip/_vendor/six.py deps/lua/lapi.c node_modules/a/index.js",
    "lockfile": "uv.lock web/package-lock.json",
    "manifest": "setup.py requirements-dev.txt tests/package.json tally.gemspec",
    "settings": "tox.ini Makefile vitest.config.ts .github/workflows/test.yml",
    "document": "README.md LICENSE docs/logo.png specs/001/plan.md",
    "example": "examples/hello.py docs/conf.py benches/parse.rs",
    "other": "src/schema.json static/site.css",
}


@pytest.mark.parametrize(("path", "role"), [(path, role) for role in ROLES for path in ROLES[role].split()])
def test_the_role_of_a_file(path, role):
    assert describe_file(path).role == role


@pytest.mark.parametrize("path", ["tests/conftest.py", "tests/helpers.py", "testdata/a.go", "tests/package.json"])
def test_support_files_belong_to_the_tests_but_are_not_named_as_tests(path):
    kind = describe_file(path)
    assert kind.is_test and not kind.is_named_as_test


@pytest.mark.parametrize("stem", ["test_tax", "tax_test", "tax.spec", "tax_spec", "tax.test", "taxTest"])
def test_a_test_is_named_for_its_subject(stem):
    assert strip_test_affix(stem) == "tax"


def test_no_extension_has_two_languages():
    extensions = [extension for language in LANGUAGES.values() for extension in language.extensions]
    assert len(extensions) == len(set(extensions))
    assert language_of("A.TSX").family == "javascript"
    assert "vue" in extensions_of("javascript")


@pytest.mark.parametrize(
    ("line", "families"),
    [
        ("- run: python manage.py test", ["test"]),
        ('"ci": "vitest run",', ["test"]),
        ('session.run("mypy", "src")', ["type"]),
        ("$(PYTHON) -m pytest -q", ["test"]),
        ("uses: golangci/golangci-lint-action@v6", ["lint"]),
        ("run: npm audit", ["audit"]),
        ('"jest": {', []),
        ("run: python manage.py migrate", []),
    ],
)
def test_checks_are_found_in_lines_that_are_not_plain_shell(line, families):
    assert sorted(set(mentioned_families(line))) == families


PARTS = st.sampled_from(["src", "tests", "main", "java", "vendor", "a.py", "test_a.go", ".", ""]) | st.text(max_size=4)


@given(st.lists(PARTS, max_size=6).map("/".join))
def test_any_path_has_a_consistent_role(path):
    kind = describe_file(path)
    assert kind.is_test or kind.role not in ("test", "fixture")
    assert kind.is_code or kind.role not in ("source", "example")
