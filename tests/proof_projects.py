"""A small Python project with one fault."""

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
