import os
import shutil
from pathlib import Path

import pytest

from tests.toolchains import RUSTUP_HOME

pytestmark = pytest.mark.slow


# Each test has an empty home folder, in which rustup finds no compiler and Go builds its library anew.
TOOL_HOMES = {
    "RUSTUP_HOME": RUSTUP_HOME,
    "GOCACHE": os.environ.get("GOCACHE", os.path.expanduser("~/.cache/go-build")),
}


@pytest.fixture(autouse=True)
def tool_homes(monkeypatch):
    for name, folder in TOOL_HOMES.items():
        monkeypatch.setenv(name, folder)
    # The JVM's second compiler takes longer than these small builds do.
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def statuses(run):
    return {name: case.status for name, case in run.cases.items()}


GO = {
    "go.mod": "module example.com/shop\n\ngo 1.20\n",
    "broken/a_test.go": "package broken\n\nvar _ = missingName\n",
    "empty/a.go": "package empty\n",
    "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestRoot(t *testing.T) {}\n',
    "tax/tax_test.go": """
        package tax

        import "testing"

        func TestRate(t *testing.T) {
            t.Run("is wrong", func(t *testing.T) { t.Error("got 2") })
            t.Run("zero", func(t *testing.T) {})
        }

        func TestLater(t *testing.T) { t.Skip() }
    """,
    "Makefile": "test:\n\tgo test $$(go list ./...)\n",
}


@needs("go")
@pytest.mark.parametrize("command", ["go test -failfast ./...", "make test"])
def test_go(project, command):
    project.write(GO)
    run = project.run(command)
    assert statuses(run) == {
        "example.com/shop.TestRoot": "passed",
        "example.com/shop/tax.TestRate": "failed",
        "example.com/shop/tax.TestRate/is_wrong": "failed",
        "example.com/shop/tax.TestRate/zero": "passed",
        "example.com/shop/tax.TestLater": "skipped",
    }
    failure = run.cases["example.com/shop/tax.TestRate/is_wrong"]
    assert (failure.path, failure.line, failure.output) == ("tax/tax_test.go", 5, "tax_test.go:6: got 2")
    assert list(run.load_errors) == ["broken"]
    assert "missingName" in run.load_errors["broken"]
    assert not run.problem


@needs("go")
def test_go_narrows_and_notices_an_early_exit(project):
    project.write(GO)
    assert project.statuses("go test {dirs}", files=["shop_test.go"]) == {"example.com/shop.TestRoot": "passed"}
    later = "example.com/shop/tax.TestLater"
    assert project.statuses("go test ./...", names=[later]) == {later: "skipped"}
    project.write({"exit_test.go": 'package shop\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n'})
    assert project.run("go test .").problem


CARGO = {
    "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
    "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "shop/src/lib.rs": "/// ```\n/// assert!(true);\n/// ```\npub mod tax;\n",
    "shop/src/tax.rs": """
        #[cfg(test)]
        mod tests {
            #[test] fn wrong() { assert_eq!(1 + 1, 3); }
            #[test] #[should_panic] fn panics() { panic!() }
            #[test] #[ignore] fn later() {}
        }
    """,
    "shop/tests/api.rs": "#[test] fn works() {}\n",
}


@needs("cargo")
def test_cargo(project):
    project.write(CARGO)
    run = project.run("cargo test -q --workspace")
    assert statuses(run) == {
        "shop/src/lib.rs::tax::tests::wrong": "failed",
        "shop/src/lib.rs::tax::tests::panics": "passed",
        "shop/src/lib.rs::tax::tests::later": "skipped",
        "shop/src/lib.rs - tax": "passed",
        "shop/tests/api.rs::works": "passed",
    }, run.output
    [failure] = run.failures
    assert (failure.path, failure.line) == ("shop/src/tax.rs", 3)
    assert "right: 3" in failure.output
    assert project.statuses("cargo test", files=["shop/tests/api.rs"]) == {"shop/tests/api.rs::works": "passed"}

    project.write({"shop/tests/broken.rs": "#[test] fn a() { missing_name() }\n"})
    run = project.run("cargo test", files=["shop/tests/broken.rs", "shop/src/tax.rs"])
    assert (len(run.cases), list(run.load_errors), run.problem) == (3, ["shop/tests/broken.rs"], "")

    project.write({"shop/tests/api.rs": "#[test] fn leaves() { std::process::exit(0) }\n"})
    assert project.run("cargo test", files=["shop/tests/api.rs"]).problem


RSPEC = {
    ".rspec": "--fail-fast --order random\n",
    "spec/a broken_spec.rb": "require 'missing_gem'\n",
    "spec/other_spec.rb": "RSpec.describe('Other') { it { expect(1).to eq(1) } }\n",
    "spec/tax_spec.rb": """
        RSpec.describe "Tax" do
          it("is wrong") { expect(1 + 1).to eq(3) }
          context("in euros") { it("is zero") {} }
          it("is known") { pending; raise }
        end
    """,
    "Makefile": "test:\n\trspec\n",
}


@needs("rspec")
@pytest.mark.parametrize("command", ["rspec spec", "make test"])
def test_rspec(project, command):
    project.write(RSPEC)
    run = project.run(command)
    assert statuses(run) == {
        "spec/other_spec.rb > Other > example 1": "passed",
        "spec/tax_spec.rb > Tax > is wrong": "failed",
        "spec/tax_spec.rb > Tax > in euros > is zero": "passed",
        "spec/tax_spec.rb > Tax > is known": "skipped",
    }, run.output
    [failure] = run.failures
    assert (failure.path, failure.line) == ("spec/tax_spec.rb", 2)
    assert "expected: 3" in failure.output
    assert "missing_gem" in run.load_errors["spec/a broken_spec.rb"]
    assert not run.problem


@needs("rspec")
def test_rspec_narrows_and_notices_an_early_exit(project):
    project.write({**RSPEC, "spec/exit_spec.rb": "RSpec.describe('Exit') { it('leaves') { exit 0 } }\n"})
    assert project.run("rspec spec", files=["spec/other_spec.rb"]).passed
    assert project.run("rspec spec", files=["spec/exit_spec.rb"]).problem


DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
JAVA = {
    "src/test/java/shop/OtherTest.java": "package shop;public class OtherTest {@org.junit.Test public void runs() {} }",
    "src/test/java/shop/TaxTest.java": """
        package shop;
        import org.junit.*;
        public class TaxTest {
            @Test public void wrong() { Assert.assertEquals(3, 1 + 1); }
            @Test @Ignore public void later() {}
        }
    """,
    "pom.xml": """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
          <properties>
            <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
          </properties>
          <dependencies><dependency>
            <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
          </dependency></dependencies>
          <build><plugins>PLUGINS</plugins></build>
        </project>
    """,
    "settings.gradle": "rootProject.name = 'shop'\n",
    "build.gradle": """
        apply plugin: 'java'
        dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
        test { failFast = true }
    """,
}


def debian_plugins():
    plugins = ""
    for name in ("compiler", "resources", "surefire"):
        versions = [path.name for path in DEBIAN_REPOSITORY.glob(f"org/apache/maven/plugins/maven-{name}-plugin/*")]
        newest = max(versions, key=lambda version: [int(part) for part in version.split(".")], default=None)
        if newest is None:
            pytest.skip(f"needs Debian's Maven {name} plugin")
        plugins += f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{newest}</version></plugin>"
    return plugins


@pytest.mark.skipif(not Path("/usr/share/java/junit4.jar").exists(), reason="needs Debian's junit4")
@pytest.mark.parametrize(
    "command",
    [
        pytest.param(f"mvn -o -Dmaven.repo.local={DEBIAN_REPOSITORY} test", marks=needs("mvn"), id="maven"),
        pytest.param("GRADLE_USER_HOME=$TMPDIR/gradle gradle --offline test", marks=needs("gradle"), id="gradle"),
    ],
)
def test_java(project, command):
    plugins = debian_plugins() if command.startswith("mvn") else ""
    project.write({**JAVA, "pom.xml": JAVA["pom.xml"].replace("PLUGINS", plugins)})
    run = project.run(command)
    expected = {"shop.OtherTest#runs": "passed", "shop.TaxTest#wrong": "failed", "shop.TaxTest#later": "skipped"}
    assert statuses(run) == expected, run.output
    [failure] = run.failures
    assert (failure.path, failure.line) == ("src/test/java/shop/TaxTest.java", 4)
    assert "expected:<3>" in failure.output
    assert project.statuses(command, names=["shop.OtherTest#runs"]) == {"shop.OtherTest#runs": "passed"}
    if command.startswith("mvn"):
        project.write({"src/test/java/shop/BrokenTest.java": "package shop; class BrokenTest { Missing a; }"})
        run = project.run(command)
        assert (run.cases, list(run.load_errors)) == ({}, ["src/test/java/shop/BrokenTest.java"])
