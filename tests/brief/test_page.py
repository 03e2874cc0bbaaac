import json
import re

import pytest

from outrider.engine.records import to_json
from outrider.report.brief import brief_markdown
from outrider.workflows.brief import brief

TOKEN = "ghp_" + "Zq7Lw2Xc9Vb4Nm1Kj8Hg5Fd3Sa6Po0IuYtRe"
TASK = "split_bill loses a cent\nIt crashes with an error."
FILES = {
    "pyproject.toml": '[project]\nname = "shop"\nrequires-python = ">=3.9"\n[tool.pytest.ini_options]\n',
    "CONTRIBUTING.md": "Add an entry to CHANGELOG.md.\n\nCommit with `git commit -s`.\n",
    "CHANGELOG.md": "",
    ".github/pull_request_template.md": "## Why\n",
    "shop/bill.py": "def split_bill(cents, people):\n    token = next_token()\n    return cents // people\n",
    "shop/till.py": "from shop.bill import split_bill\n\ndef pay(n):\n    # split_bill()\n    return split_bill(n)\n",
    "bank/ledger.py": "def split_bill(rows):\n    pass\n\nsplit_bill([])\n",
    "tests/test_bill.py": (
        "def test_other():\n    assert 1\n\n@pytest.mark.skip\ndef test_split_bill_cent():\n    split_bill(1, 1)\n\n"
        "@pytest.mark.slow\ndef test_even():\n    assert split_bill(4, 2) == 2\n\nLIMIT = 1\n"
    ),
}


@pytest.fixture
def shop(repo):
    repo.commit(FILES, "fix: start")
    repo.commit({"shop/bill.py": FILES["shop/bill.py"] + "\n"}, "fix: keep the cent when a bill is split")
    repo.commit({"README.md": ""}, "docs: say hello")
    return repo


def test_the_page_is_enough_to_start_writing(shop):
    result = brief(shop, task=TASK)
    page = brief_markdown(result)
    for expected in (
        "shop/bill.py:1-3 split_bill\n1: def split_bill(cents, people):\n2:     token = next_token()\n",
        "8: @pytest.mark.slow\n9: def test_even():\n10:     assert split_bill(4, 2) == 2\n```",
        "pytest tests/test_bill.py # one test file",
        "Python 3.9. [pyproject.toml:3]",
        "Add an entry to CHANGELOG.md. [asked in CONTRIBUTING.md:1]",
        '"type: summary"',
        "Only a person may add it. [CONTRIBUTING.md:3]",
        "## Why",
        f"keep the cent when a bill is split (git show {shop.git('rev-parse', 'HEAD^')[:12]})",
    ):
        assert expected in page
    assert [(call.path, call.line) for call in result.callers if call.path.startswith("shop")] == [("shop/till.py", 5)]
    assert "LIMIT" not in page and "shop/till.py:1-" not in page
    assert not re.search("Signed-off|governor|## Why", brief_markdown(result, submitting=False))


@pytest.mark.parametrize(
    ("task", "steps"),
    [
        (TASK, "reproduce fix prove changelog"),
        ("Add a tip to the bill", "specify implement document prove changelog"),
        ("add tip rounds up\n**Describe the bug**\nIt is a cent too much.", "reproduce fix prove changelog"),
        ("Refactor the till", "baseline restructure prove"),
        ("Document split_bill", "verify write prove"),
    ],
)
def test_the_steps_fit_the_task(shop, task, steps):
    assert [step.id for step in brief(shop, task=task).plan.ordered_steps] == steps.split()


def test_a_small_budget_keeps_the_rules_and_the_best_code(shop):
    others = "".join(f"def split_bill_by{n}(cent):\n" + "    cent += 1\n" * 25 for n in range(12))
    shop.write({"shop/bill.py": FILES["shop/bill.py"] + others})
    for budget in (2_600, 4_000, 6_000):
        result = brief(shop, task="A cent is lost", budget=budget)
        page = brief_markdown(result)
        assert budget - 700 < len(page) <= budget
        assert "## AI policy" in page
        assert "There was no room for" in page
        assert result.excerpts[0].code in page
    assert "## Steps" in brief_markdown(brief(shop, task=TASK, budget=0))


def test_a_part_of_a_long_function_comes_under_its_signature(repo):
    stages = "".join(f"    stage{n} = {n}\n\n" for n in range(80))
    repo.write({"ship.py": f"def send(parcel):\n{stages}    raise Overweight\n{stages}"})
    code = brief(repo, task="Overweight is raised").excerpts[0].code
    assert code.startswith("1: def send(parcel)\n…\n") and "162:     raise Overweight" in code


@pytest.mark.parametrize(
    ("source", "test_path", "test"),
    [
        ("tax.js", "tax.test.js", "  it('rounds tax', () => {\n    tax(1)\n  })"),
        ("tax.go", "tax_test.go", "func TestTax(t *testing.T) {\n\tTax(1)\n}"),
        ("lib/tax.rb", "spec/tax_spec.rb", "  it 'rounds tax' do\n    tax(1)\n  end"),
        ("src/tax.rs", "src/tax.rs", "    #[test]\n    fn rounds() {\n        tax(1);\n    }"),
        ("Tax.cs", "TaxTests.cs", "    [Fact]\n    public void Rounds()\n    {\n        Tax(1);\n    }"),
    ],
)
def test_one_whole_test_is_quoted_in_each_language(repo, source, test_path, test):
    repo.write({source: "tax = 1\n"} | {test_path: f"// tax\n{test}\nother = 2\n"})
    code = brief(repo, task="The tax is wrong").example_test.code
    assert re.sub(r"(?m)^\d+: ", "", code) == test


def test_a_closed_pull_request_for_the_issue_is_told(shop, tmp_path):
    verdict = {"body": "Floats will not do.", "author": {"login": "lee"}, "authorAssociation": "OWNER"}
    pull = {"title": "Use floats", "state": "CLOSED", "isDraft": False, "headRefName": "floats", "comments": [verdict]}
    rows = [
        {"number": 7, "title": "split_bill loses a cent", "body": "", "state": "OPEN"},
        pull | {"number": 8, "body": "Fixes #7"},
        pull | {"number": 9, "body": "Fixes #70"},
    ]
    (tmp_path / "issues.json").write_text(json.dumps(rows))
    page = brief_markdown(brief(shop, issue=7, issues=tmp_path / "issues.json"))
    assert "#8 for this issue was closed: Use floats\nA maintainer's last comment on it: Floats will not do." in page
    assert "#9" not in page


def test_no_credential_reaches_the_brief(shop):
    leaks = {
        "shop/bill.py": f'def split_bill(cents, key="{TOKEN}"):\n    return "{"x" * 215} {TOKEN}"\n',
        "shop/till.py": f'from shop.bill import split_bill\nsplit_bill(1, "{TOKEN}")\n',
        "tests/test_bill.py": f'def test_split():\n    split_bill(1, "{TOKEN}")\n',
        ".github/pull_request_template.md": TOKEN,
    }
    shop.commit(leaks, f"fix: split the bill by the cent {TOKEN}")
    result = brief(shop, task=f"{TASK} {'. ' * 3720}{TOKEN} {'. ' * 3000}")
    assert result.excerpts and result.callers and result.example_test and result.similar_commit
    assert not re.search("ghp_|YtRe", to_json(result))


@pytest.mark.parametrize(
    ("guide", "allowed", "expected"),
    [
        ("This project does not take pull requests.", False, "# Stop"),
        ("You may only open pull requests for issues labelled `accepted`.", True, "## Ask a person"),
    ],
)
def test_a_guide_that_limits_pull_requests_binds_the_brief(repo, guide, allowed, expected):
    repo.commit({"CONTRIBUTING.md": guide})
    result = brief(repo, task=TASK)
    assert result.allowed == allowed
    assert expected in brief_markdown(result) and guide.partition("`")[0] in brief_markdown(result)
