import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.map.digest import keys_of
from outrider.engine.map.query import MAX_TASK_LENGTH, TaskQuery
from outrider.engine.map.roles import describe_path
from outrider.errors import InputError
from outrider.workflows.map import map_repository
from tests.repositories import Repository

SHOP = {
    "shop/__init__.py": "from shop.cart import Cart\n",
    "shop/money.py": "def round_cents(amount):\n    return round(amount, 2)\n\ndef _scale():\n    return 100\n",
    "shop/cart.py": "from shop.money import round_cents\n\nclass Cart:\n    def total(self):\n        return 0\n",
    "shop/ship.py": "from shop import money\n\ndef send():\n    raise ValueError('parcel exceeds the carrier limit')\n",
    "shop/notes.py": "# The limit of a carrier, or a parcel, or what exceeds it.\n",
    "shop/web/utils.py": "def helper():\n    pass\n",
    "shop/db/utils.py": "def helper():\n    pass\n",
    "tests/test_cart.py": "from shop.cart import Cart\n\ndef test_cart_total():\n    assert Cart().total() == 0\n",
    "tests/test_prices.py": "from shop.money import round_cents\n",
    "tests/web/test_utils.py": "",
    "tests/db/test_utils.py": "",
    "vendor/cart/cart.py": "class Cart:\n    def total(self):\n        return 'cart total'\n",
    "examples/cart.py": "class Cart:\n    def total(self):\n        return 'cart total'\n",
}


@pytest.fixture
def shop(repo):
    repo.commit(SHOP, "Start")
    return repo


def ranked(repo, task=None, **options):
    return {file.path: file for file in map_repository(repo, task=task, **options).files}


@pytest.mark.parametrize(
    ("task", "path", "reason"),
    [
        ("`roundCents` is off", "shop/money.py", "defines `round_cents`"),
        ("Cart totals are wrong", "shop/cart.py", "has the task's words `total`, `Cart`"),
        ("Crash\nValueError: parcel exceeds the carrier limit", "shop/ship.py", "has part of the message"),
        ("Crash\nSee https://example.com/o/r/blob/main/shop/web/utils.py#L2", "shop/web/utils.py", "names it"),
        ("Crash\nIt is in C:\\site-packages\\shop\\db\\utils.py.", "shop/db/utils.py", "names it"),
        ("<!-- Say how you round cents -->\n\nCart is wrong", "shop/cart.py", "defines `Cart`"),
        ("test_cart.py is flaky", "tests/test_cart.py", "names it"),
    ],
)
def test_each_kind_of_evidence_finds_its_file(shop, task, path, reason):
    best = map_repository(shop, task=task).files[0]
    assert best.path == path
    assert reason in "; ".join(best.reasons)


@pytest.mark.parametrize(
    "trace",
    [
        'Traceback (most recent call last):\n File "/x/{outer}/utils.py", line 1\n File "/x/{inner}/utils.py", line 1',
        " at f ({inner}/utils.py:1:2)\n at g ({outer}/utils.py:1:2)",
    ],
)
@pytest.mark.parametrize(("inner", "outer"), [("db", "web"), ("web", "db")])
def test_the_innermost_frame_comes_first(shop, trace, inner, outer):
    best = map_repository(shop, task="Crash\n" + trace.format(inner=inner, outer=outer)).files[0]
    assert best.path == f"shop/{inner}/utils.py"
    assert "the task points to a line in it" in best.reasons


def test_a_forms_boilerplate_is_no_evidence():
    form = "[Bug]: Cart fails\r\n### Steps\r\n- [x] I searched\r\nOpen https://example.com/a/b\r\nnumpy: 2.1.0\r\n"
    query = TaskQuery(form)
    expected = dict(zip(keys_of(["cart", "fail", "open"]), [1, 1, 0], strict=True))
    assert dict(zip(query.keys, query.in_title, strict=True)) == expected


def test_a_similar_commit_finds_a_file_with_none_of_the_words(shop):
    shop.commit({"shop/db/utils.py": "def helper():\n    return 1\n"}, "Fix the deadlock at checkout")
    best = map_repository(shop, task="Deadlock at checkout").files[0]
    assert (best.path, best.reasons[0]) == ("shop/db/utils.py", "changed by the commit `Fix the deadlock at checkout`")


def test_what_a_matching_file_imports_gains(shop):
    reason = "its module is imported by shop/ship.py, which matches"
    assert reason in ranked(shop, "The parcel is not sent")["shop/money.py"].reasons


def test_tests_examples_and_copies_say_why_they_are_lower(shop):
    files = ranked(shop, "Cart totals are wrong")
    assert files["tests/test_cart.py"].reasons[-1] == "ranked lower: a test"
    assert files["vendor/cart/cart.py"].reasons[-1] == "ranked lower: generated or vendored"
    assert files["examples/cart.py"].reasons[-1].startswith("ranked lower: an example")


def test_tests_are_found_by_name_and_place_or_by_import(shop):
    shop.write({"pkg/a.go": "package pkg", "pkg/flow_test.go": "package pkg", "A.java": "", "ATest.java": ""})
    tests = {path: file.tests for path, file in ranked(shop).items()}
    assert tests["shop/cart.py"] == ("tests/test_cart.py",)
    assert tests["shop/db/utils.py"] == ("tests/db/test_utils.py",)
    assert tests["shop/money.py"] == ("tests/test_prices.py",)
    assert tests["pkg/a.go"] == ("pkg/flow_test.go",)
    assert tests["A.java"] == ("ATest.java",)
    assert tests["shop/ship.py"] == tests["tests/test_cart.py"] == ()


def test_the_budget_goes_to_matching_symbols_with_their_class_and_tests(repo):
    filler = "".join(f"    def step{number}(self):\n        pass\n" for number in range(100))
    repo.write({"cart.py": f"class Cart:\n{filler}    def add(self):\n        raise Overweight\n", "test_cart.py": ""})
    result = map_repository(repo, task="Overweight is raised", budget=120)
    assert result.outline.startswith("cart.py\n  tests: test_cart.py\n  1: class Cart\n")
    assert "    202: def add(self)\n" in result.outline
    assert result.truncated and len(result.outline) <= 120


def test_the_overview_leads_with_the_folders_and_what_others_import(shop):
    result = map_repository(shop)
    assert result.outline.startswith("4 test files and 7 source files: shop/ 7\n")
    assert "its module is imported by 3 files" in ranked(shop)["shop/money.py"].reasons
    assert [describe_path(file.path).role for file in result.files[:7]] == ["source"] * 7
    assert not result.truncated
    unmatched = map_repository(shop, task="zzyzx")
    assert (unmatched.outline, unmatched.files[0].reasons[0]) == (result.outline, "nothing matches the task")


def test_twenty_files_are_listed_unless_a_limit_says_otherwise(repo):
    repo.write({f"m{number}.py": "def f(): pass" for number in range(30)})
    assert [len(ranked(repo)), len(ranked(repo, limit=25))] == [20, 25]
    assert map_repository(repo, budget=1000).outline.count("def f()") == 30


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/main/java/com/example/App.java", "source"),
        ("src/latest/contest.py", "source"),
        ("numpy/testing/utils.py", "source"),
        ("testing/python/raises.py", "test"),
        ("src/button.spec.tsx", "test"),
        ("internal/testdata/a.go", "test"),
        ("benches/sort.rs", "aside"),
        ("setup.py", "aside"),
        ("tools/release.sh", "aside"),
        ("singleheader/json.h", "copy"),
        ("api/service.pb.go", "copy"),
        ("pip/_vendor/six.py", "copy"),
    ],
)
def test_roles(path, role):
    assert describe_path(path).role == role


@pytest.mark.parametrize(
    "options", [{"task": " \n"}, {"task": "a" * (MAX_TASK_LENGTH + 1)}, {"budget": -1}, {"limit": 0}, {"rev": "nope"}]
)
def test_bad_input_is_refused(shop, options):
    with pytest.raises(InputError):
        map_repository(shop, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    repo = Repository(tmp_path_factory.mktemp("shop"))
    repo.write(SHOP)
    return repo


FRAGMENTS = ["cart", "shop/cart.py", ":3", "Error: ", '"', "<!--", "-->", "\n", " ", "`", "é", "\ud800", "total", "/"]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join).filter(str.strip), st.integers(0, 400))
def test_any_task_gives_ordered_files_with_reasons_within_the_budget(folder, task, budget):
    result = map_repository(folder, task=task, budget=budget)
    scores = [file.score for file in result.files]
    assert len(scores) == len(SHOP) and scores == sorted(scores, reverse=True)
    assert all(file.reasons for file in result.files) and len(result.outline) <= budget
