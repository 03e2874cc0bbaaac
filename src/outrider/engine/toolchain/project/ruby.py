"""The commands of a Ruby project, with RSpec or Minitest."""

import posixpath

from outrider.engine.toolchain.project.model import Project, ProjectQuery, StatedCommand, in_folder
from outrider.engine.toolchain.runners.protocol import shell_path
from outrider.engine.toolchain.tree import is_inside, join

MANIFESTS = ("Gemfile", ".rspec", "Rakefile")


def find(query: ProjectQuery) -> Project:
    tree = query.tree
    folder = posixpath.dirname(tree.nearest(query.folder, *MANIFESTS) or "")
    gemfile = join(folder, "Gemfile")
    uses_bundler = tree.is_file(gemfile) and query.has("bundle")
    launcher = "bundle exec " if uses_bundler else ""
    setup = []
    if uses_bundler:
        install = "bundle config set --local path vendor/bundle && bundle install"
        setup.append(query.cite("setup", in_folder(folder, install), gemfile))
    test, test_file = _tests(query, folder, launcher)
    manifests = [path for path in tree.files_in(folder) if path.endswith(("Gemfile", "Gemfile.lock", ".gemspec"))]
    return Project(
        folder, "ruby", tuple(setup), test, test_file, _lint(query, folder, launcher), manifests=tuple(manifests)
    )


def _lint(query: ProjectQuery, folder: str, launcher: str) -> StatedCommand | None:
    for settings, linter in ((".standard.yml", "standardrb"), (".rubocop.yml", "rubocop")):
        if query.tree.is_file(join(folder, settings)) and (launcher or query.has(linter)):
            return query.cite("lint", in_folder(folder, launcher + linter), join(folder, settings))
    return None


def _tests(query: ProjectQuery, folder: str, launcher: str) -> tuple[StatedCommand | None, StatedCommand | None]:
    """Return the commands for all tests and for one file. The latter follows from the former where that is RSpec."""
    sample = next((path for path in query.tests if is_inside(path, folder)), None)
    if sample is None:
        return None, None
    is_minitest = "minitest" in query.tree.text(sample) + query.tree.text(join(folder, "spec/spec_helper.rb"))
    if sample.endswith("_spec.rb") and not is_minitest:
        return query.cite("test", in_folder(folder, f"{launcher}rspec"), sample, "describe"), None
    return _minitest(query, folder, launcher, sample)


def _minitest(query: ProjectQuery, folder: str, launcher: str, sample: str) -> tuple[StatedCommand, StatedCommand]:
    relative = posixpath.relpath(sample, folder or ".")
    place = relative.partition("/")[0] if "/" in relative else "."
    ruby = f"{launcher}ruby -Ilib -I{shell_path(place)}"
    everything = (
        f"""{ruby} -e 'Dir["{{test,spec}}/**/{{test_*,*_test,*_spec}}.rb"].each {{ |f| require "./#{{f}}" }}'"""
    )
    one_file = f"{ruby} {shell_path(relative)}"
    if query.tree.is_file(join(folder, "bin/rails")):
        everything, one_file = "bin/rails test", f"bin/rails test {shell_path(relative)}"
    elif "TestTask" in query.tree.text(join(folder, "Rakefile")) and launcher:
        everything = f"{launcher}rake test"
    return (
        query.cite("test", in_folder(folder, everything), sample),
        query.cite("test-file", in_folder(folder, one_file), sample),
    )
