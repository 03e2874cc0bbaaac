"""The commands of a Maven or Gradle build. They run at the top of the build, where its modules find each other."""

import posixpath
import shlex

from outrider.engine.toolchain.project.model import Project, ProjectQuery, in_folder
from outrider.engine.toolchain.tree import FileTree, folders_above, join

MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")

# A plugin's name in the build file, and the goal or task that checks with it.
_MAVEN_LINTERS = {"spotless-maven-plugin": "spotless:check", "maven-checkstyle-plugin": "checkstyle:check"}
_GRADLE_LINTERS = {
    "spotless": "spotlessCheck",
    "ktlint": "ktlintCheck",
    "detekt": "detekt",
    "checkstyle": "checkstyleMain",
}


def find(query: ProjectQuery) -> Project:
    tree = query.tree
    closest = tree.nearest(query.folder, *MANIFESTS)
    if closest is None:
        return Project(language="java")
    is_maven = closest.endswith("pom.xml")
    manifest = _top_of_build(tree, closest, MANIFESTS[:1] if is_maven else MANIFESTS[1:])
    folder = posixpath.dirname(manifest)
    program = _program(query, folder, "mvn" if is_maven else "gradle")
    lint = None
    for plugin, goal in (_MAVEN_LINTERS if is_maven else _GRADLE_LINTERS).items():
        if lint is None and plugin in tree.text(manifest):
            lint = query.cite("lint", in_folder(folder, f"{program} {goal}"), manifest, plugin)
    manifests = {closest, *(join(folder, name) for name in (*MANIFESTS, "gradle/libs.versions.toml"))}
    return Project(
        folder=folder,
        language="java",
        setup=(query.cite("setup", in_folder(folder, _download(query, program, is_maven)), manifest),),
        test=query.cite("test", in_folder(folder, f"{program} test"), manifest),
        lint=lint,
        manifests=tuple(sorted(filter(tree.is_file, manifests))),
    )


def _top_of_build(tree: FileTree, closest: str, names: tuple[str, ...]) -> str:
    top = closest
    for folder in folders_above(posixpath.dirname(closest)):
        present = [join(folder, name) for name in names if tree.is_file(join(folder, name))]
        if present:
            top = present[0]
        if any("settings" in posixpath.basename(path) for path in present):
            break
    return top


def _program(query: ProjectQuery, folder: str, tool: str) -> str:
    has_wrapper = query.tree.is_file(join(folder, f"{tool}w"))
    # Any Maven builds almost any project, but a Gradle build needs the version that its wrapper names.
    prefers_installed = tool == "mvn" and query.programs is not None and query.has(tool)
    return f"./{tool}w" if has_wrapper and not prefers_installed else tool


def _download(query: ProjectQuery, program: str, is_maven: bool) -> str:
    """Return a build that runs one test, since both tools download their test engine only when they first need it."""
    sample = shlex.quote(posixpath.basename("".join(query.tests[:1])).partition(".")[0] or "None")
    if is_maven:
        return f"{program} -B test -Dtest={sample} -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.failure.ignore"
    return f"{program} testClasses && ({program} test --continue --tests {sample} || true)"
