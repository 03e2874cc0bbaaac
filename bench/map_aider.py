"""aider's RepoMap on a work tree, for `bench.map` to time. Run by the Python that has aider-chat, with no model."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace


def main() -> None:
    from aider.repomap import RepoMap

    root, task = Path(sys.argv[1]), Path(sys.argv[2]).read_text("utf-8")
    names = subprocess.check_output(["git", "-C", root, "ls-files", "-z"], text=True).split("\0")
    model = SimpleNamespace(token_count=lambda text: len(text) // 4)
    io = SimpleNamespace(
        read_text=lambda path: Path(path).read_text("utf-8", "replace"),
        **dict.fromkeys(("tool_output", "tool_warning", "tool_error"), lambda *_: None),
    )
    peer = RepoMap(map_tokens=2000, root=str(root), main_model=model, io=io)
    print(
        peer.get_repo_map(
            [], [str(root / name) for name in names if name], mentioned_idents=set(re.split(r"\W+", task))
        )
    )


if __name__ == "__main__":
    main()
