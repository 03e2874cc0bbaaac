import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.map.imports import find_imports, import_keys, module_keys
from outrider.engine.map.roles import describe_path
from outrider.workflows.map import find_importers, map_repository


def imports(importer, text, path):
    keys = import_keys(describe_path(importer), find_imports(f"\n{text}\n"))
    return not keys.isdisjoint(module_keys(describe_path(path)))


@pytest.mark.parametrize(
    ("importer", "text", "imported", "namesake"),
    [
        ("tests/a.py", "from shop.tax import rate", "src/shop/tax.py", "src/bank/tax.py"),
        ("tests/a.py", "from shop import (\n    cart,  # first\n    tax,\n)", "shop/tax.py", "bank/tax.py"),
        ("shop/web/a.py", "from ..tax import rate", "shop/tax.py", "shop/web/tax.py"),
        ("shop/a.py", "from . import tax", "shop/tax.py", "tax.py"),
        ("tests/a.py", "import shop", "src/shop/__init__.py", "bank/web/shop.py"),
        ("tests/a.py", "import os, sys\nimport tax", "tax.py", "os.py"),
        ("p/a/src/x.ts", "import {\n  b,\n} from '../../b/src/tax.js'", "p/b/src/tax.ts", "p/a/src/tax.ts"),
        ("test/a.js", 'const tax = require("../lib/tax")', "lib/tax/index.js", "test/tax.js"),
        ("test/a.js", "const app = require('..')", "index.js", "test/index.js"),
        ("app/src/a/b.vue", "import Tax from '@/ui/Tax.vue'", "app/src/ui/Tax.vue", "ui/Tax.vue"),
        ("p/a/x.ts", "export * from '@shop/money'", "p/money/src/index.ts", "p/a/money.ts"),
        ("cmd/a.go", 'import (\n\tt "example.com/o/r/shop/tax"\n)', "shop/tax/rate.go", "bank/tax/rate.go"),
        ("cmd/a.go", 'import "example.com/o/r/tax"', "tax/rate.go", "bank/tax/rate.go"),
        ("k/src/a/b.rs", "use crate::{tax::Rate, cart};", "k/src/tax.rs", "j/src/tax.rs"),
        ("k/src/a/b.rs", "use super::tax::Rate;", "k/src/a/tax/mod.rs", "k/src/tax.rs"),
        ("tests/a.rs", "use my_shop::tax;", "my-shop/src/tax.rs", "bank/src/tax.rs"),
        ("A.java", "import com.shop.Tax;", "src/main/java/com/shop/Tax.java", "src/main/java/com/bank/Tax.java"),
        ("spec/a.rb", "require 'shop/tax'", "lib/shop/tax.rb", "lib/bank/tax.rb"),
        ("lib/a.rb", 'require_relative "tax"', "lib/tax.rb", "tax.rb"),
        ("test/a.c", '#include "tax.h"', "src/money/tax.c", "src/money/taxes.c"),
    ],
)
def test_an_import_means_one_file_and_not_its_namesake(importer, text, imported, namesake):
    assert imports(importer, text, imported)
    assert not imports(importer, text, namesake)


def test_importers_are_found_at_any_commit(repo):
    first = repo.commit({"shop/tax.py": "", "shop/cart.py": "from .tax import rate\r\n"})
    repo.commit({"tests/test_tax.py": "\ufefffrom shop import tax\n"})
    assert find_importers(repo, "shop/tax.py") == {"shop/tax.py": ("shop/cart.py", "tests/test_tax.py")}
    assert find_importers(repo, ["shop/tax.py", "no.py"], first) == {"shop/tax.py": ("shop/cart.py",), "no.py": ()}


def test_a_named_files_own_imports_follow_it_in_a_monorepo(repo):
    repo.write({f"packages/p{n}/src/m.ts": "import { log } from '../../core/src/log'\n" for n in range(20)})
    basket = "import { levy } from './duty'\nimport { Coin } from '../../money/src/coin'\n"
    own = {"packages/shop/src/basket.ts": basket, "packages/shop/src/duty.ts": "", "packages/money/src/coin.ts": ""}
    repo.write({**own, "packages/core/src/log.ts": ""})
    files = map_repository(repo, task="Tidy up packages/shop/src/basket.ts").files
    assert {file.path for file in files[:3]} == set(own)


PARTS = ["\n", "from ", "import ", "use ", "crate", "::", "{", ".", "..", "/", "'", '"', "a", "@", "(", "require", "é"]


@given(st.lists(st.sampled_from(PARTS)).map("".join))
def test_any_text_gives_keys_that_no_absent_module_has(text):
    assert 0 not in import_keys(describe_path("src/a.py"), find_imports(f"\n{text}"))
