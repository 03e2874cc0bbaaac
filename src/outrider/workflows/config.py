"""Where do settings and data live, and what is in force?"""

import os

from outrider import __version__
from outrider.engine.config import FocusManifest, GoalSpec, OperatorPolicy, RepoConfig
from outrider.engine.records import Record
from outrider.sources.files import StrPath
from outrider.sources.github.hosts import find_host, find_token
from outrider.sources.home import cache_folder, config_folder
from outrider.sources.trees import open_project
from outrider.store.database import database_path
from outrider.workflows.settings import Loaded, folder_goal_spec, load_manifest, load_operator_policy, load_repo_config

__all__ = ["Configuration", "show_config"]

_VARIABLES = ("OUTRIDER_HOME", "OUTRIDER_KILL_SWITCH", "OUTRIDER_MODE")


class Configuration(Record, frozen=True):
    version: str
    config_folder: str
    database: str
    cache_folder: str
    github_api: str
    has_token: bool
    environment: dict[str, str | None]
    operator_policy: Loaded[OperatorPolicy]
    goal_spec: Loaded[GoalSpec]
    manifest: Loaded[FocusManifest]
    switches: Loaded[RepoConfig]


def show_config(repo: StrPath = ".") -> Configuration:
    """The folders in use, and the settings in force for the operator and for the repository in this folder."""
    tree, host = open_project(repo), find_host()
    return Configuration(
        version=__version__,
        config_folder=str(config_folder()),
        database=str(database_path()),
        cache_folder=str(cache_folder()),
        github_api=host.rest_url,
        has_token=find_token(host) is not None,
        environment={name: os.environ.get(name) for name in _VARIABLES},
        operator_policy=load_operator_policy(),
        goal_spec=folder_goal_spec(repo),
        manifest=load_manifest(tree),
        switches=load_repo_config(tree),
    )
