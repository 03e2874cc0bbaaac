"""Whether the set-up and single-test commands that outrider finds work as given, in fresh clones of real repositories.

It needs the network for the package registries, and each language's tools.
"""

import subprocess
from pathlib import Path

from bench.measure import find_clone, options
from outrider.engine.toolchain.output import count_results, headline
from outrider.engine.toolchain.project import Project, find_project
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.harness.confinement import confine_setup, confine_tests
from outrider.harness.shell import Shell
from outrider.harness.testrun import InstalledPrograms, folder_tree, run_tests

TIMEOUT = 600
TUNED_ON = """
    pallets/itsdangerous jd/tenacity theskumar/python-dotenv jazzband/django-taggit more-itertools/more-itertools
    python-hyper/h11 hukkin/tomli gruns/furl sdispater/tomlkit sindresorhus/p-limit expressjs/cors ljharb/qs
    tj/commander.js pmndrs/zustand ai/nanoid unjs/defu isaacs/minimatch blakeembrey/change-case developit/mitt
    google/uuid piotrmurach/tty-color
"""
MEASURED = """
    tkem/cachetools mahmoud/boltons marshmallow-code/marshmallow jpadilla/pyjwt python-semver/python-semver
    un33k/python-slugify r1chardj0n3s/parse fastify/fastify-plugin lukeed/clsx sindresorhus/slugify jshttp/mime-types
    jonschlinkert/kind-of vercel/ms pillarjs/path-to-regexp gorilla/mux dustin/go-humanize go-chi/chi
    rapidfuzz/strsim-rs withoutboats/heck servo/rust-fnv
"""


def try_commands(shell: Shell, folder: Path, project: Project) -> str:
    """Return why the set-up or the single test fails, or the empty string if both work."""
    if project.test_file is None:
        return "no command for one test file"
    if project.setup_line:
        setup = shell.run(project.setup_line, folder, timeout=TIMEOUT, confinement=confine_setup(folder))
        if setup.exit_code != 0:
            return f"`{project.setup_line}`: {headline(setup.output)}"
    test = shell.run(project.test_file.command, folder, timeout=TIMEOUT, confinement=confine_tests(folder))
    if test.exit_code != 0 or count_results(test.output).passed == 0:
        return f"`{project.test_file.command}`: {headline(test.output)}"
    return ""


def try_names(shell: Shell, folder: Path, project: Project) -> str:
    """Return what the project's test command reports by name when it is narrowed to two files."""
    tree = folder_tree(folder)
    command = project.test.command if project.test else ""
    paths = [path for path in tree.walk(project.folder) if not describe_file(path).is_copy]
    files = SuiteCommand(command, tree).runnable(paths)[:2]
    run = run_tests(shell, folder, command, timeout=TIMEOUT, files=files, confinement=confine_tests(folder))
    if not run.runner:
        return f"exit code {run.exit_code}"
    return f"{run.runner}: {len(run.cases)} tests, {len(run.failures) + len(run.load_errors)} failed {run.problem}"


def measure(name: str, clone: Path) -> bool:
    with Shell() as shell, shell.scratch() as folder:
        subprocess.run(["git", "clone", "--quiet", clone, folder], check=True)
        project = find_project(folder_tree(folder), InstalledPrograms())
        failure = try_commands(shell, folder, project)
        outcome = f"FAILS: {failure}" if failure else f"works; {try_names(shell, folder, project)}"
    print(f"{name:34} {project.language:11} {outcome}", flush=True)
    return not failure


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--tuned-on", action="store_true", help="measure the repositories that the rules were made on")
    parser.add_argument("repositories", nargs="*", metavar="OWNER/NAME", help="measure these instead")
    arguments = parser.parse_args()
    results = []
    for name in arguments.repositories or (TUNED_ON if arguments.tuned_on else MEASURED).split():
        if clone := find_clone(arguments.clones, name):
            results.append(measure(name, clone))
        else:
            print(f"{name:34} skipped: it is not under --clones")
    print(f"{sum(results)} of {len(results)} work as given")


if __name__ == "__main__":
    main()
