import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import outrider as library
from outrider.engine.map.outline import MAX_FILE_BYTES
from outrider.report.map import describe_map, outline_budget
from outrider.sources.home import cache_folder
from outrider.workflows.map import map_repository

CODE = {"cart.py": "def total():\n    pass\n", "lib/ship.py": "def send():\n    pass\n"}


def paths(result):
    return sorted(file.path for file in result.files)


def skipped(result):
    return {file.path: file.reason for file in result.skipped}


def indexed(folder, **options):
    """How many files a map had to index."""
    steps = []
    map_repository(folder, progress=lambda *step: steps.append(step), **options)
    return max((total for activity, _, total in steps if activity == "Indexing files"), default=0)


def test_the_work_tree_has_edits_and_untracked_files_but_not_ignored_or_deleted_ones(repo):
    repo.commit(CODE | {".gitignore": "out/\n"})
    assert "def total()" in map_repository(repo).outline
    repo.write({"cart.py": "def count():\n    pass\n", "new.py": "", "out/built.py": "", "lib/ship.py": None})
    result = map_repository(repo)
    assert paths(result) == ["cart.py", "new.py"]
    assert "def count()" in result.outline
    assert skipped(result) == {".gitignore": "unsupported language"}


def test_an_edit_that_keeps_size_and_time_is_seen(repo, monkeypatch):
    monkeypatch.setattr("outrider.sources.snapshot._SETTLED_NANOSECONDS", 0)
    repo.commit(CODE)
    map_repository(repo)
    before = (repo.path / "cart.py").stat()
    repo.write({"cart.py": CODE["cart.py"].replace("total", "count")})
    os.utime(repo.path / "cart.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "def count()" in map_repository(repo).outline


def test_only_changed_blobs_are_indexed(repo):
    first = repo.commit(CODE)
    assert [indexed(repo), indexed(repo, task="total"), indexed(repo, rev=first)] == [2, 0, 0]
    repo.commit({"cart.py": "def other(): pass", "moved.py": CODE["lib/ship.py"], "lib/ship.py": None})
    assert indexed(repo) == 1
    repo.git("checkout", "--quiet", first)
    assert indexed(repo, task="send") == 0


def test_nothing_newer_than_the_revision_counts_even_through_the_cache(repo, tmp_path):
    first = repo.commit(CODE)
    before = map_repository(repo, rev=first, task="Parcel totals")
    shutil.rmtree(cache_folder())
    repo.commit({"lib/ship.py": "def parcel_totals(): pass", "parcel.py": "total = 1"}, "Fix parcel totals")
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "bare")
    assert map_repository(tmp_path / "bare", task="Parcel totals") != before
    assert map_repository(tmp_path / "bare", rev=first, task="Parcel totals") == before


def test_a_folder_without_git_honours_gitignore(repo):
    ignore = {".gitignore": "*.gen.py\nbuild/\n!\n", "lib/.gitignore": "!keep.gen.py\n/local.py\n"}
    names = ["a.gen.py", "build/b.py", "lib/keep.gen.py", "lib/local.py", "lib/deep/local.py"]
    repo.write(CODE | ignore | dict.fromkeys(names, ""))
    with_git = map_repository(repo)
    assert paths(with_git) == ["cart.py", "lib/deep/local.py", "lib/keep.gen.py", "lib/ship.py"]
    shutil.rmtree(repo.path / ".git")
    assert map_repository(repo) == with_git


def test_a_subfolder_is_mapped_alone_even_if_it_is_ignored(repo):
    repo.commit(CODE | {".gitignore": "out/\n", "out/built.py": ""}, "Send parcels")
    for rev in (None, "HEAD"):
        (file,) = map_repository(repo.path / "lib", rev=rev, task="parcels").files
        assert (file.path, file.reasons[0]) == ("ship.py", "changed by the commit `Send parcels`")
    assert paths(map_repository(repo.path / "out")) == ["built.py"]


def test_an_empty_repository_has_an_empty_map(repo):
    for task in (None, "Fix `total` in cart.py"):
        result = map_repository(repo, task=task)
        assert (result.files, result.outline, result.truncated) == ((), "", False)


@pytest.mark.parametrize("rev", [None, "HEAD"])
def test_what_cannot_be_outlined_is_listed(repo, tmp_path, rev):
    (tmp_path / "outside.py").write_text("def secret(): pass")
    (repo.path / "link.py").symlink_to(tmp_path / "outside.py")
    odd = {"a_big.py": "#" * (MAX_FILE_BYTES + 1), "bin.py": b"abc\xff\0", "a.php": "total", "deep.js": "(" * 50_000}
    repo.commit(CODE | odd | {"wide.py": "def wide(): pass".encode("utf-16"), "old.py": b"# \xe9\ndef old(): pass"})
    result = map_repository(repo, rev=rev)
    assert skipped(result) == {
        "a.php": "unsupported language",
        "a_big.py": "larger than 2 MiB",
        "bin.py": "binary",
        "deep.js": "parsing stalled",
        "link.py": "symbolic link",
    }
    assert "a.php" in paths(result)
    assert all(f"def {name}()" in result.outline for name in ("total", "wide", "old"))


def test_a_tracked_folder_that_became_a_link_is_not_followed(repo, tmp_path):
    repo.commit(CODE)
    (repo.path / "lib").rename(tmp_path / "outside")
    (repo.path / "lib").symlink_to(tmp_path / "outside")
    assert paths(map_repository(repo)) == ["cart.py"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8(repo, outrider):
    name = os.fsdecode(b"caf\xe9\n.py")
    repo.commit({name: "def total(): pass"})
    for options in ((), ("--rev", "HEAD")):
        done = outrider("map", repo, "--task", "total", "--json", *options)
        assert json.loads(done.stdout)["files"][0]["path"] == name


def test_a_partial_clone_lists_its_absent_blobs(repo, tmp_path):
    repo.commit(CODE | {"big.py": "x = 1\n" * 500})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--bare", "--filter=blob:limit=1k", repo.path.as_uri(), tmp_path / "partial")
    assert "big.py" in paths(map_repository(repo))
    result = map_repository(tmp_path / "partial", rev="HEAD")
    assert (paths(result), skipped(result)) == (sorted(CODE), {"big.py": "absent from this clone"})


def test_a_sparse_checkout_lists_what_it_leaves_out(repo):
    repo.commit(CODE)
    repo.git("sparse-checkout", "set", "other")
    assert skipped(map_repository(repo)) == {"lib/ship.py": "absent from this clone"}


def test_deepening_a_shallow_clone_is_noticed(repo, tmp_path):
    repo.commit(CODE)
    repo.commit({"lib/ship.py": "x = 1"}, "Fix the deadlock")
    repo.commit({"cart.py": "y = 1"})
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), tmp_path / "clone")
    assert map_repository(tmp_path / "clone", task="deadlock") != map_repository(repo, task="deadlock")
    repo.git("-C", tmp_path / "clone", "fetch", "--quiet", "--unshallow")
    assert map_repository(tmp_path / "clone", task="deadlock") == map_repository(repo, task="deadlock")


def test_a_damaged_index_heals(repo):
    repo.commit(CODE)
    expected = map_repository(repo, task="total")
    (file,) = cache_folder().glob("*.sqlite")
    with closing(sqlite3.connect(file)) as index, index:
        index.execute("UPDATE entries SET value = x'0102'")
    assert map_repository(repo, task="total") == expected
    file.write_bytes(b"not a database" * 100)
    assert map_repository(repo, task="total") == expected


def test_an_upgrade_that_keeps_the_version_outdates_the_caches(repo, tmp_path):
    repo.commit(CODE)
    installed = shutil.copytree(library.__path__[0], tmp_path / "site" / "outrider", ignore=lambda *_: ["__pycache__"])
    script = "import outrider as o; print(o.map_repository().files[0].reasons, o.check().policy.stance)"

    def answers():
        env = os.environ | {"PYTHONPATH": str(installed.parent)}
        return subprocess.check_output([sys.executable, "-c", script], cwd=repo, env=env, text=True)

    assert "silent" in answers()
    for file, old, new in (
        ("engine/text.py", "{count:,} {noun", "NEW {noun"),
        ("workflows/rules/one_tree.py", "search.read(documents)", "PolicyVerdict('banned')"),
    ):
        (installed / file).write_text((installed / file).read_text("utf-8").replace(old, new), "utf-8")
    assert "NEW" in (after := answers()) and "banned" in after


def test_a_cache_that_cannot_be_written_changes_nothing(repo, monkeypatch):
    repo.commit(CODE)
    expected = map_repository(repo, task="total")
    monkeypatch.setenv("OUTRIDER_HOME", str(repo.path / "cart.py" / "home"))
    assert map_repository(repo, task="total") == expected


def test_an_interrupted_run_keeps_its_work_and_workers_give_the_same_map(repo, monkeypatch):
    repo.write({f"m{number}.py": f"def total{number}(): pass" for number in range(12)})
    monkeypatch.setattr("outrider.workflows._indexed_code._BATCH_FILES", 5)

    def interrupt(activity, done, total):
        if activity == "Indexing files":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        map_repository(repo, progress=interrupt)
    assert indexed(repo, task="total") == 7
    expected = map_repository(repo, task="total")
    shutil.rmtree(cache_folder())
    monkeypatch.setattr("outrider.workflows._indexed_code._FILES_FOR_WORKERS", 2)
    assert map_repository(repo, task="total") == expected


def test_runs_at_once_print_the_same_bytes(repo):
    repo.commit({f"m{number}.py": f"def total_{number}(cart): return 'sum of {number}'" for number in range(60)})
    line = [sys.executable, "-m", "outrider", "map", repo, "--task", "Sum of the cart total", "--json"]
    runs = [subprocess.Popen(line, stdout=subprocess.PIPE, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "123"]
    outputs = {run.communicate()[0] for run in runs}
    assert [run.returncode for run in runs] == [0, 0, 0] and len(outputs) == 1
    assert indexed(repo, task="cart") == 0


def test_the_text_stays_within_the_budget(repo):
    repo.write({f"m{number}.py": "def total(): pass" for number in range(30)})
    for budget in (0, 1, 5, 40, 300, 900):
        text = describe_map(map_repository(repo, task="total", budget=outline_budget(budget)), budget)
        assert len(text) <= budget
        assert "…" in text or budget < 2


def test_the_command(repo, outrider, tmp_path):
    repo.commit(CODE | {"README.md": ""})
    (tmp_path / "task").write_bytes("`send` fails\r\n".encode("utf-16"))
    result = json.loads(outrider("map", repo, "--task-file", "task", "--json").stdout)
    assert list(result) == ["files", "outline", "truncated", "skipped", "spans"]
    assert list(result["files"][0]) == ["path", "score", "reasons", "tests"]
    done = outrider("map", repo, "--task-file", "-", stdin="`send` fails")
    assert done.stdout.startswith(" 1. lib/ship.py") and done.stdout.endswith(result["outline"])
    assert done.stderr == "outrider: skipped 1 file (unsupported language): README.md\n"
    assert outrider("map", repo, "--task", "a", "--task-file", "task").returncode == 2
    assert "is not a folder" in outrider("map", "nowhere").stderr


def test_a_checkout_with_converted_line_endings_is_read(repo):
    repo.commit(CODE | {".gitattributes": "*.py text eol=crlf\n"})
    repo.write(dict.fromkeys(CODE))
    repo.git("checkout", ".")
    for name in CODE:
        os.utime(repo.path / name, (1, 1))
    repo.git("update-index", "--refresh")
    assert "def total()" in map_repository(repo).outline


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_ignore_is_seen(repo, flag):
    repo.commit(CODE)
    repo.git("update-index", flag, "cart.py")
    repo.write({"cart.py": "def count(): pass"})
    assert "def count()" in map_repository(repo).outline


def test_small_shards_give_the_same_map(repo, monkeypatch):
    repo.commit({f"m{n}.py": f"import m{n // 2}\ndef total{n}(): return {'cart, ' * n}" for n in range(20)})
    expected = map_repository(repo, task="The cart total in m9.py")
    shutil.rmtree(cache_folder())
    monkeypatch.setattr("outrider.engine.map.shards._USUAL_FILES", 3)
    assert map_repository(repo, task="The cart total in m9.py") == expected
