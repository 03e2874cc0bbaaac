"""Small projects with one fault, and patches of each kind for them. They need no set-up, and their tests start fast."""


def suite(imports, **tests):
    """Return a unittest file with a one-line test for each keyword."""
    methods = "".join(f"\n    def test_{name}(self):\n        {body}\n" for name, body in tests.items())
    return f"import unittest\n{imports}\n\n\nclass T(unittest.TestCase):{methods}"


def price_tests(**more):
    text = suite("from shop.prices import total", total="assert total(1, 2) == 3", **more)
    return {"tests/test_prices.py": text}


CART_TEST = suite("from shop.cart import deposit", deposit="assert deposit(4) == 2")
PROJECT = {
    ".gitignore": "__pycache__/\n.venv/\n_version.py\n",
    "README.md": "# shop\n",
    "src/shop/__init__.py": "",
    "src/shop/prices.py": "def total(a, b):\n    return abs(a + b)\n\n\ndef half(a):\n    return a / 2\n",
    "src/shop/cart.py": "from shop.prices import half\n\n\ndef deposit(a):\n    return half(a)\n",
    "tests/test_cart.py": CART_TEST,
} | price_tests()

FIX = {"src/shop/prices.py": PROJECT["src/shop/prices.py"].replace("abs(a + b)", "a + b")}
NEW_TEST = price_tests(debt="assert total(-1, -1) == -2")
IDLE_TEST = price_tests(zero="assert total(0, 0) == 0")
FIX_AND_REGRESSION = {"src/shop/prices.py": FIX["src/shop/prices.py"].replace("a / 2", "a / 3")}
DEBT, DEPOSIT = "test_prices.T.test_debt", "test_cart.T.test_deposit"

SCRIPT_PROJECT = {"total.sh": "echo $(($1 - $2))\n", "tests/run.sh": 'test "$(sh total.sh 1 0)" = 1\n'}
SCRIPT_FIX = {"total.sh": "echo $(($1 + $2))\n", "tests/run.sh": 'test "$(sh total.sh 1 2)" = 3\n'}
RUN_SCRIPT = "sh tests/run.sh"
