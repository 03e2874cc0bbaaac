"""A small Python project with one fault, and patches of each kind for it."""

PROJECT = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    ".gitignore": "__pycache__/\n.venv/\n_version.py\n",
    "README.md": "# shop\n",
    "src/shop/__init__.py": "",
    "src/shop/prices.py": "def total(a, b):\n    return abs(a + b)\n\n\ndef half(a):\n    return a / 2\n",
    "src/shop/cart.py": "from shop.prices import half\n\n\ndef deposit(a):\n    return half(a)\n",
    "tests/test_prices.py": "from shop.prices import total\n\n\ndef test_total():\n    assert total(1, 2) == 3\n",
    "tests/test_cart.py": "from shop.cart import deposit\n\n\ndef test_deposit():\n    assert deposit(4) == 2\n",
}

FIX = {"src/shop/prices.py": PROJECT["src/shop/prices.py"].replace("abs(a + b)", "a + b")}
NEW_TEST = {
    "tests/test_prices.py": PROJECT["tests/test_prices.py"] + "\n\ndef test_debt():\n    assert total(-1, -1) == -2\n"
}
IDLE_TEST = {
    "tests/test_prices.py": PROJECT["tests/test_prices.py"] + "\n\ndef test_zero():\n    assert total(0, 0) == 0\n"
}
FIX_AND_REGRESSION = {"src/shop/prices.py": FIX["src/shop/prices.py"].replace("a / 2", "a / 3")}

DEBT, DEPOSIT = "tests/test_prices.py::test_debt", "tests/test_cart.py::test_deposit"
