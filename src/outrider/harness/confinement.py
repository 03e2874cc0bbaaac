"""What a confined command may do. `harness.sandbox` enforces it."""

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from outrider.engine.agents import CLIENTS
from outrider.harness import credentials
from outrider.harness.credentials import home_path
from outrider.harness.workspace import Workspace
from outrider.sources.home import cache_folder

__all__ = ["Confinement", "agents_cache", "confine_setup", "confine_tests"]

# Tests have no network, so they need the packages that the user has already downloaded.
_SHARED_CACHES = {
    "cargo": (".cargo/registry", ".cargo/git"),
    "go": ("go/pkg/mod", "go/pkg/sumdb", ".cache/go-build", "Library/Caches/go-build"),
    "java": (".m2/repository",),
}
# Programs are run from these tools' usual caches, as by npx and uvx. Confined commands get caches of their own.
_SEPARATE_CACHES = {
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "POETRY_CACHE_DIR": "poetry",
    "PDM_CACHE_DIR": "pdm",
    "npm_config_cache": "npm",
    "npm_package_config_node_gyp_devdir": "node-gyp",
    "PNPM_HOME": "pnpm",
    "YARN_CACHE_FOLDER": "yarn",
    "YARN_GLOBAL_FOLDER": "yarn-berry",
    "COREPACK_HOME": "corepack",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "BUNDLE_USER_CACHE": "bundler",
    "GRADLE_USER_HOME": "gradle",
    "MAVEN_USER_HOME": "maven",
    "CCACHE_DIR": "ccache",
}


@dataclass(frozen=True, kw_only=True)
class Confinement:
    """All of the disk is readable and nothing is writable, but for these paths and the private temporary folder.

    Where paths are nested, the deepest decides.
    """

    writable: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    """Read-only exceptions inside hidden or writable paths."""
    cleaned: Mapping[Path, str] = field(default_factory=dict)
    """Settings files that are shown without their credentials, each with the variable that can name the copy."""
    separate: Mapping[Path, Path] = field(default_factory=dict)
    """Writable folders, each with the folder that takes its place where the mechanism can mount."""
    settings: tuple[Path, ...] = ()
    overrides: tuple[Path, ...] = ()
    """These two lie in writable folders, and must stay as they are even if missing. See `settings_guard`."""
    network: bool = False
    """Without it, a command has only a loopback of its own."""
    kept_variables: tuple[str, ...] = ()
    """Patterns, such as `OPENAI_*`, for the variables that stay even if they hold a credential."""
    variables: Mapping[str, str] = field(default_factory=dict)

    def environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        overridden = {name.lower() for name in self.variables}
        environment = {}
        for name, value in inherited.items():
            is_kept = any(fnmatchcase(name, pattern) for pattern in self.kept_variables)
            if name.lower() not in overridden and (is_kept or not credentials.is_credential_variable(name, value)):
                environment[name] = value
        return environment | dict(self.variables)


def confine_tests(
    workspace: Workspace | Path,
    *,
    hidden: Iterable[Path] = (),
    readable: Iterable[Path] = (),
    writable: Iterable[Path] = (),
) -> Confinement:
    """Allow writing in a workspace or plain folder and in the tools' caches, with no credentials and no network."""
    folder, borrowed = (workspace, ()) if isinstance(workspace, Path) else (workspace.path, workspace.borrowed)
    secret = [path.resolve() for path in credentials.credential_paths()]
    # A repository could make its `node_modules` a symlink to a key.
    allowed = [path for path in readable if not any(map(path.resolve().is_relative_to, secret))]
    tool_caches = cache_folder() / "tools"
    tool_caches.mkdir(mode=0o700, parents=True, exist_ok=True)
    cleaned = credentials.settings_files()
    for objects in borrowed:  # The address of a remote may hold a token.
        cleaned = credentials.git_settings_files(objects.with_name("config")) | cleaned
    return Confinement(
        writable=(folder, tool_caches, *_shared_caches(), *writable),
        hidden=(*secret, *_agents_paths(), *hidden),
        readable=(*borrowed, *allowed),
        cleaned=cleaned,
        variables={name: os.fspath(tool_caches / tool) for name, tool in _SEPARATE_CACHES.items()},
    )


def confine_setup(
    workspace: Workspace | Path,
    *,
    hidden: Iterable[Path] = (),
    readable: Iterable[Path] = (),
    writable: Iterable[Path] = (),
) -> Confinement:
    """Allow what tests may do, and the network."""
    return replace(confine_tests(workspace, hidden=hidden, readable=readable, writable=writable), network=True)


def agents_cache() -> Path:
    """Return the folder for what confined agents keep apart from the user's own sessions."""
    return cache_folder() / "agents"


def _agents_paths() -> list[Path]:
    """Return where the agents keep their logins, and settings that may hold keys."""
    paths = [agents_cache()]
    for client in CLIENTS.values():
        for path in (*client.state, *client.settings):
            paths += {home_path(path), Path.home() / path}  # A variable may move it for only one of two accounts.
    return paths


def _shared_caches() -> list[Path]:
    """Return the caches of the installed tools. A missing one is made here, since a confined tool could not."""
    caches = []
    for program, paths in _SHARED_CACHES.items():
        is_installed = shutil.which(program) is not None
        for path in paths:
            if is_installed and (not path.startswith("Library") or home_path("Library").is_dir()):
                with suppress(OSError):
                    home_path(path).mkdir(parents=True, exist_ok=True)
            caches.append(home_path(path))
    return caches
