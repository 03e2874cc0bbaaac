import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.replay.files import EXECUTABLE, REGULAR, File
from outrider.sources.git import Git
from outrider.sources.replay.snapshots import read_edits, seal

FOLDERS = st.lists(st.sampled_from(["a", "a-b", "a b"]), max_size=3)
PATHS = st.builds(lambda folders, name: "/".join([*folders, name]), FOLDERS, st.sampled_from(["a.b", "a0", "z"]))
CONTENTS = st.builds(bytes.__mul__, st.binary(max_size=3), st.sampled_from([1, 16, 70_000]))


@settings(max_examples=20)
@given(st.dictionaries(PATHS, st.builds(File, st.sampled_from([REGULAR, EXECUTABLE]), CONTENTS)))
def test_git_finds_a_snapshot_sound_and_clean(files):
    with tempfile.TemporaryDirectory() as folder:
        seal(Path(folder), files)
        git = Git(folder)
        assert git.text("fsck", "--strict", "--unreachable") == git.text("status", "--porcelain") == ""
        assert git.text("write-tree") == git.text("rev-parse", "HEAD^{tree}")
        assert read_edits(Path(folder), files, ()) == {}
