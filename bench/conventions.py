"""The conventions that real repositories show, and how often their merged changes would get the changelog warning."""

from bench.measure import find_clone, options, scratch
from outrider.engine.conventions import convention_problems, word_subject
from outrider.sources.git import Git
from outrider.sources.past_commits import read_merged_changes
from outrider.workflows.conventions import commit_conventions

CHANGES = 100


def measure(repo: str, git: Git, *, verbose: bool) -> tuple[int, int]:
    """Judge the latest merged changes by the conventions from before them. Return the warnings and the changes."""
    earlier = git.find_commit(f"HEAD~{CHANGES}")
    if earlier is None:
        return 0, 0
    conventions = commit_conventions(git, earlier).conventions
    changes = read_merged_changes(git, git.commit("HEAD"), CHANGES)
    warned = [change for change in changes if convention_problems(conventions, change.paths, change.subject)]
    changelog = conventions.changelog.instruction if conventions.changelog else "No entry is expected."
    print(f"{repo:<36}{len(warned):>3} warned. {changelog}")
    if verbose:
        print("   ", conventions.changelog and conventions.changelog.source)
        print("   ", word_subject(conventions.commit_style, "Keep the time zone", paths=changes[0].paths))
        print("   ", conventions.template and conventions.template.parts, conventions.agreements)
        print("   ", conventions.oldest_versions)
        for change in warned:
            print("      !", change.subject)
    return len(warned), len(changes)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("repos", nargs="+", metavar="OWNER/NAME", help="repositories under --clones")
    parser.add_argument("--verbose", action="store_true", help="also print what was found, and each warned change")
    arguments = parser.parse_args()
    counts = []
    with scratch():
        for repo in arguments.repos:
            clone = find_clone(arguments.clones, repo)
            if clone is None:
                raise SystemExit(f"{repo} is not under --clones.")
            counts.append(measure(repo, Git(clone), verbose=arguments.verbose))
    print(f"{sum(warned for warned, _ in counts)} of {sum(total for _, total in counts)} merged changes were warned.")


if __name__ == "__main__":
    main()
