import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.conventions import PastCommit, RecentHistory, convention_problems, find_conventions, word_subject
from outrider.sources.git import Git
from outrider.workflows.conventions import commit_conventions

TEMPLATE = "<!-- ## Not a heading -->\n## Why\n\n## How it was tested\n\n## Screenshots (optional)\n\n- [ ] I agree\n"
FIX = ("shop/cart.py", "tests/test_cart.py")


class Files(dict):
    def entries(self, folder=""):
        folder = folder.rstrip("/") + "/" if folder else ""
        return sorted({"".join(path[len(folder) :].partition("/")[:2]) for path in self if path.startswith(folder)})

    def read(self, path):
        return self.get(path)


def commits(*subjects, paths=FIX, author="Ann", signed=False):
    return tuple(PastCommit(author, subject, signed, paths) for subject in subjects)


def conventions(files=(), history=()):
    return find_conventions(Files(files), RecentHistory(history, history))


def codes(found, paths=FIX, claim="Fix the total", description=None):
    return [problem.code for problem in convention_problems(found, paths, claim, description)]


@pytest.mark.parametrize(
    "path",
    [
        ".github/PULL_REQUEST_TEMPLATE.md",
        "pull_request_template.txt",
        "docs/Pull_Request_Template",
        ".github/PULL_REQUEST_TEMPLATE/bug.md",
        "docs/pull_request_template/any.md",
    ],
)
def test_a_template_is_found_wherever_github_looks(path):
    template = conventions({path: TEMPLATE.replace("\n", "\r\n")}).template
    assert (template.path, template.parts) == (path, ["Why", "How it was tested"])
    assert conventions({f"examples/{path}": TEMPLATE}).template is None


@pytest.mark.parametrize(
    ("template", "description", "expected"),
    [
        (TEMPLATE, "Rounds the total.", ["template_ignored"]),
        (TEMPLATE, "### WHY\nIt was off by a cent.", []),
        (TEMPLATE, None, []),
        ("## Instructions\rSay why.\r## Delete all this\r", "Rounds the total.", []),
        ("- [ ] I added a test\n- [ ] I ran the linter\n", "Rounds the total.", ["template_ignored"]),
        ("- [ ] I added a test\n- [ ] I ran the linter\n", "- [x] I added a test", []),
        ("<!--\n## Thanks\n- [ ] Add a test\n-->\n", "Rounds the total.", []),
    ],
)
def test_a_description_must_keep_the_templates_parts(template, description, expected):
    assert codes(conventions({"pull_request_template.md": template}), description=description) == expected


def test_any_template_of_a_folder_will_do():
    found = conventions({"PULL_REQUEST_TEMPLATE/bug.md": "# Cause\n", "PULL_REQUEST_TEMPLATE/api.md": "# Design\n"})
    assert found.template.path.endswith("bug.md")
    assert [codes(found, description=text) for text in ("# Design", "Hello")] == [[], ["template_ignored"]]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CHANGES.rst": "", "CONTRIBUTING.md": "Hi.\n\nPlease add an entry\nto the changelog."}, "CHANGES.rst"),
        ({"CHANGELOG.md": "", "CONTRIBUTING.md": "Do **not** edit the changelog; a release adds to it."}, None),
        ({"CHANGELOG.md": "# Changes\n\n## [Unreleased]\n"}, "CHANGELOG.md"),
        ({"CHANGELOG.md": "# Changes\n\n## 1.0\n"}, None),
        ({".changeset/config.json": "{}"}, ".changeset/"),
        ({"changelog/12.bugfix.rst": "", "CHANGELOG.rst": ""}, "changelog/"),
        ({"changes/1.2.rst": "", "changes/1.3.rst": ""}, None),
    ],
)
def test_a_young_project_is_judged_by_its_files(files, expected):
    changelog = conventions(files).changelog
    assert (changelog and changelog.path) == expected


def test_history_outweighs_the_files():
    files = {"CHANGELOG.md": "## Unreleased\n", "CONTRIBUTING.md": "Update the changelog."}
    without, entered = commits("Fix it") * 5, commits("Fix it", paths=(*FIX, "CHANGELOG.md")) * 5
    assert conventions(files, without).changelog is None
    assert codes(conventions({}, entered)) == ["changelog_missing"]
    mixed = conventions(files, without + entered)
    assert mixed.changelog.source == "asked in CONTRIBUTING.md:1; 5 of the last 10 fixes and features have one"
    assert codes(mixed) == []


@pytest.mark.parametrize(
    ("paths", "claim", "expected"),
    [
        (FIX, "Round the total", ["changelog_missing"]),
        (FIX[:1], "", ["changelog_missing"]),
        ((*FIX, "changelog.d/7.bugfix.md"), "Fix the total", []),
        ((*FIX, "tests/data/CHANGELOG.md"), "Fix the total", ["changelog_missing"]),
        (FIX, "refactor: split the cart", []),
        (FIX[:1], "Fix a typo", []),
        (("README.md", FIX[1]), "Fix the total", []),
    ],
)
def test_only_what_users_would_notice_needs_an_entry(paths, claim, expected):
    assert codes(conventions({"changelog.d/.gitkeep": ""}), paths, claim) == expected


STYLES = {
    "fix(cart): keep the cents": ["fix(cart): add it", "feat(cart): sum it (#3)", "fix(cart): drop it"],
    "fix: Keep the cents": ["fix: Add it", "feat: Sum it", "docs: Drop it"],
    "shop/cart: keep the cents": ["shop/cart: add it", "shop/cart: sum it", "ci: drop it"],
    "[cart] Keep the cents": ["[cart] Add it", "[cart] Sum it", "[cart] Drop it"],
    "BUG: Keep the cents": ["BUG: Add it", "ENH: Sum it", "DOC: Drop it"],
    "Keep the cents.": ["Add it.", "Sum it.", "fix: drop it"],
}


@pytest.mark.parametrize(("expected", "subjects"), STYLES.items())
def test_a_subject_is_worded_as_people_word_theirs(expected, subjects):
    bots = commits("build(deps): raise it", author="dependabot[bot]") * 9
    style = conventions(history=bots + commits(*subjects)).commit_style
    assert word_subject(style, "[Bug]: Keep the cents", paths=FIX) == expected
    assert word_subject(style, expected, paths=FIX) == expected
    assert "parse_Date fails" in word_subject(style, "parse_Date fails", paths=["other/new.py"])


@pytest.mark.parametrize("path", ["bank/tax/rate.py", "src/tax.rs", "tax/src/lib.rs"])
def test_a_new_area_is_named_after_its_folder_or_file(path):
    style = conventions(history=commits("cart: add it") * 3).commit_style
    assert word_subject(style, "Round it", paths=[path]) == "tax: round it"


def test_a_stated_style_counts_without_a_history():
    assert word_subject(conventions({".commitlintrc.json": ""}).commit_style, "Add it", "feat") == "feat: add it"
    assert word_subject(conventions().commit_style, "Add it") == "Add it"


@pytest.mark.parametrize(
    ("guide", "history", "expected"),
    [
        ("Commit with `git commit -s`.", (), ["sign-off"]),
        ("## CLA\n\nYou must sign our Contributor License Agreement.", (), ["cla"]),
        ("## CLA\n\nWe do not require a CLA.", (), []),
        ("We use the DCO instead of a CLA.", (), ["sign-off"]),
        ("A maintainer will sign off on the design.", (), []),
        ("", commits("Fix it", signed=True) * 3, ["sign-off"]),
        ("## Developer's Certificate of Origin 1.1", commits("Fix it") * 50, []),
    ],
)
def test_what_a_person_must_sign(guide, history, expected):
    assert [each.kind for each in conventions({"CONTRIBUTING.md": guide}, history).agreements] == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("pyproject.toml", '[project]\r\nrequires-python = "<4, !=3.0.*, >=3.9"\r\n', ("Python", "3.9", 2)),
        ("pyproject.toml", '# requires-python = ">=3.6"\nrequires-python = "<4"', None),
        ("setup.py", "setup(python_requires='>=3.10')", ("Python", "3.10", 1)),
        ("package.json", '{"engines": {\n"node": "^20.1 || ^18.17"}}', ("Node.js", "18.17", 2)),
        ("go.mod", "module a\n\ngo 1.21\n", ("Go", "1.21", 3)),
        ("Cargo.toml", 'rust-version = "1.70"', ("Rust", "1.70", 1)),
        ("a.gemspec", 's.required_ruby_version = Gem::Requirement.new(">= 2.7")', ("Ruby", "2.7", 1)),
        ("build.gradle.kts", "sourceCompatibility = JavaVersion.VERSION_1_8", ("Java", "1.8", 1)),
    ],
)
def test_the_oldest_version(path, text, expected):
    found = [(each.language, each.version, each.source) for each in conventions({path: text}).oldest_versions]
    assert found == ([(*expected[:2], f"{path}:{expected[2]}")] if expected else [])


def test_a_merge_stands_for_all_the_commits_of_its_pull_request(repo):
    repo.commit({"shop/cart.py": ""})
    for number in range(5):
        repo.git("checkout", "--quiet", "-B", "topic")
        repo.commit({"shop/cart.py": f"total = {number}"}, "cart: fix the total\n\nSigned-off-by: Ann <a@example.com>")
        repo.commit({f"news/{number}.bugfix": "Fixed."}, "news: add an entry\n\nSigned-off-by: Ann <a@example.com>")
        repo.git("checkout", "--quiet", "main")
        repo.git("merge", "--no-ff", "topic", "-m", f"Merge pull request #{number} from ann/topic\n\nFix the total")
    git = Git.open(repo)
    found = commit_conventions(git, git.commit("HEAD"))
    assert found == commit_conventions(git, git.commit("HEAD"))
    assert found.conventions.changelog.instruction == "Add a file with a changelog entry to news/, like news/4.bugfix."
    assert found.conventions.commit_style.pattern == "area: summary"
    assert found.conventions.agreements[0].source == "10 of the last 11 commits have one"


PIECES = [
    "## ",
    "- [ ] ",
    "<!--",
    "-->",
    "\n",
    "\r\n",
    "add ",
    "changelog",
    "CLA",
    ". ",
    "**",
    "===",
    "fix: ",
    "é",
    "[",
]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join)


@given(TEXTS, st.lists(TEXTS, max_size=4))
def test_any_text_is_read_and_a_template_follows_itself(text, subjects):
    files = dict.fromkeys(["CONTRIBUTING.md", "pull_request_template.md", "CHANGELOG.md", "setup.py"], text)
    found = conventions(files, commits(*subjects))
    assert "template_ignored" not in codes(found, description=text)
    assert "\n" not in word_subject(found.commit_style, text, paths=FIX)
