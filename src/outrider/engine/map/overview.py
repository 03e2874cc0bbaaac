"""What to show when there is no task: the main folders, and the public symbols of each file."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from outrider.engine.map.outline import Entry
from outrider.engine.map.symbols import Symbol
from outrider.engine.text import counted, printable, squeeze

__all__ = ["describe_folders", "prominence"]

_TYPE_KINDS = {"class", "enum", "interface", "struct", "trait"}
_PUBLIC = ("export ", "pub ", "public ")
_FOLDERS_SHOWN = 24
# A folder with this share of the source files is shown as the folders inside it.
_LARGE_SHARE = 0.4


def prominence(entry: Entry) -> list[float]:
    """Return a score for each symbol, above 0 if it is public. Types, long definitions and outer ones come first."""
    # Where some symbols say that they are public, the others at their depth are not.
    declaring = {symbol.depth for symbol in entry.symbols if symbol.signature.startswith(_PUBLIC)}
    scores = []
    private_depth = math.inf
    for symbol in entry.symbols:
        if symbol.depth <= private_depth:
            is_private = _is_private(symbol, entry.language, must_declare=symbol.depth in declaring)
            private_depth = symbol.depth if is_private else math.inf
        size = math.log(2 + symbol.end_line - symbol.line) + 2 * (symbol.kind in _TYPE_KINDS)
        if symbol.depth >= private_depth:
            scores.append(-1 / size)
        else:
            scores.append(size / 1.5 if symbol.kind == "method" else size)
    return scores


def describe_folders(sources: Sequence[str], test_count: int, room: int) -> str:
    """Return one line of at most `room` characters on where the source files are."""
    sizes = _folder_sizes(sources)
    folders = sorted(_main_folders(sizes, len(sources)), key=lambda folder: (-sizes[folder], folder))
    totals = f"{counted(test_count, 'test file')} and {counted(len(sources), 'source file')}"
    for count in range(min(len(folders), _FOLDERS_SHOWN), 0, -1):
        items = [f"{folder} {sizes[folder]}" for folder in folders[:count]]
        if count < len(folders):
            items.append("…")
        line = f"{totals}: {printable(squeeze(', '.join(items)))}\n"
        if len(line) <= room:
            return line
    return ""


def _is_private(symbol: Symbol, language: str | None, *, must_declare: bool) -> bool:
    if symbol.name.startswith(("_", "#")) or symbol.signature.startswith("private "):
        return True
    if language == "go":
        return symbol.name[:1].islower()
    if language == "c":
        return symbol.signature.startswith("static ")
    return must_declare and symbol.kind != "impl" and not symbol.signature.startswith(_PUBLIC)


def _folder_sizes(paths: Sequence[str]) -> Counter[str]:
    """Return how many of the files are anywhere below each folder. A folder's path ends in `/`."""
    sizes = Counter[str]()
    for folder, count in Counter(path.rpartition("/")[0] for path in paths).items():
        for prefix in accumulate(f"{name}/" for name in folder.split("/") if name):
            sizes[prefix] += count
    return sizes


def _main_folders(sizes: Counter[str], total: int, parent: str = "") -> list[str]:
    """Return the folders in a parent. One that is large, and mostly made of folders, gives way to those."""
    folders = []
    for folder in _subfolders(sizes, parent):
        is_large = sizes[folder] > _LARGE_SHARE * total
        if is_large and 2 * sum(sizes[inner] for inner in _subfolders(sizes, folder)) > sizes[folder]:
            folders += _main_folders(sizes, total, folder)
        else:
            folders.append(folder)
    return folders


def _subfolders(sizes: Counter[str], parent: str) -> list[str]:
    depth = parent.count("/") + 1
    return [folder for folder in sizes if folder.startswith(parent) and folder.count("/") == depth]
