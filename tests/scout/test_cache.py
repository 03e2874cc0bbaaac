import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from outrider.sources.home import cache_folder
from outrider.store.cache import KeyedCache, use_cache


@pytest.fixture
def cache():
    cache = KeyedCache("things", list[int], capacity=3)
    cache.put("a", [1])
    return cache


@pytest.fixture
def file():
    return cache_folder() / "things.sqlite"


def test_values_are_kept_in_a_private_file_until_newer_ones_push_them_out(cache, file):
    assert (cache.get("a"), cache.get("b"), stat.S_IMODE(file.stat().st_mode)) == ([1], None, 0o600)
    for key in "bcd":
        cache.put(key, [2])
    assert [cache.get(key) for key in "abcd"] == [None, [2], [2], [2]]


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 500, lambda data: data[:5000], lambda data: data[:4096] + b"\xff" * 8192]
)
def test_a_damaged_file_is_rebuilt(cache, file, damage):
    file.write_bytes(damage(file.read_bytes()))
    assert cache.get("a") is None
    cache.put("a", [2])
    assert cache.get("a") == [2]


def test_a_value_of_another_type_is_a_miss(cache):
    assert KeyedCache("things", str).get("a") is None


def test_a_new_schema_starts_afresh(cache):
    assert (
        use_cache("things", "CREATE TABLE entries (x)", lambda db: db.execute("SELECT x FROM entries").fetchall()) == []
    )


def test_without_a_folder_the_work_is_done_in_memory(home):
    (home / "outrider").write_text("in the way")
    assert use_cache("things", "CREATE TABLE t (x)", lambda db: db.execute("SELECT count(*) FROM t").fetchone()) == (0,)


def test_a_mistake_in_the_work_is_not_hidden():
    with pytest.raises(sqlite3.OperationalError):
        use_cache("things", "CREATE TABLE t (x)", lambda db: db.execute("SELECT y FROM t"))


def test_many_can_make_and_fill_one_cache_at_once():
    cache = KeyedCache("busy", int)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: cache.put(str(number), number), range(16)))
    assert [cache.get(str(number)) for number in range(16)] == list(range(16))
