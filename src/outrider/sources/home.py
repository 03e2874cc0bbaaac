"""Where configuration, data and caches live. Asking creates nothing."""

import os
from pathlib import Path

__all__ = ["cache_folder", "config_folder", "data_folder", "make_private"]


def config_folder() -> Path:
    return _folder("user_config_dir", "")


def data_folder() -> Path:
    return _folder("user_data_dir", "")


def cache_folder() -> Path:
    return _folder("user_cache_dir", "cache")


def make_private(file: Path) -> Path:
    """Create the file and its folders if they are missing, for this user alone."""
    for folder in reversed(file.parents):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
    # Closing any descriptor of a file drops this process's locks on it, so an existing file is never opened.
    if not file.exists():
        file.touch(mode=0o600)
    return file


def _folder(platform_folder: str, below_home: str) -> Path:
    if home := os.environ.get("OUTRIDER_HOME"):
        return Path(home).expanduser().absolute() / below_home
    import platformdirs

    return Path(getattr(platformdirs.PlatformDirs("outrider", appauthor=False), platform_folder))
