"""Maven, through the JUnit reports of Surefire and Failsafe."""

import posixpath
import shlex
from collections.abc import Sequence

from outrider.engine.toolchain.runners import jvm
from outrider.engine.toolchain.runners.protocol import Launch, RunnerJob
from outrider.engine.toolchain.runners.words import without_options
from outrider.engine.toolchain.shell import program_name

NAME = "maven"
takes = jvm.takes
operands = jvm.operands
file_of = jvm.file_of
variables = jvm.variables
read = jvm.read

_PHASES = {"test", "package", "verify", "install", "surefire:test"}
_OPTIONS = (
    "--batch-mode",
    "-Dmaven.test.failure.ignore=true",  # Otherwise the modules after a failure are skipped.
    "-Dsurefire.skipAfterFailureCount=0",
    "-Djacoco.skip=true",
    "-Dmaven.build.cache.enabled=false",
)


def recognise(argv: Sequence[str]) -> int:
    skips_tests = any(word.startswith(("-DskipTests", "-Dmaven.test.skip")) for word in argv)
    return int(program_name(argv[0]) in ("mvn", "mvnw") and not _PHASES.isdisjoint(argv) and not skips_tests)


def narrow(job: RunnerJob) -> list[str]:
    if not job.files:
        return list(job.call.arguments)
    arguments = [
        *without_options(job.call.arguments, ["-Dtest"]),
        shlex.quote(f"-Dtest={','.join(jvm.class_names(job))}"),
    ]
    if "<modules>" in job.call.tree.text(posixpath.join(job.call.folder, "pom.xml")):
        # Most modules have none of these classes. Surefire's name for allowing that depends on its version.
        arguments += ["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
    return arguments


def launch(job: RunnerJob) -> Launch:
    return Launch(job.call.words(*_OPTIONS, *narrow(job)), report_names="**/*-reports/TEST-*.xml")
