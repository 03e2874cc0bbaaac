"""Where a host's APIs are, and which token may be sent there."""

import os
import subprocess
from typing import NamedTuple
from urllib.parse import urlsplit

from outrider.errors import InputError

__all__ = ["Host", "default_host", "find_host", "find_token", "is_cloud"]

_CLOUD_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_SERVER_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class Host(NamedTuple):
    name: str
    rest_url: str
    graphql_url: str

    @property
    def token_advice(self) -> str:
        variables = "GH_TOKEN" if is_cloud(self.name) else f"GH_HOST={self.name} and GH_ENTERPRISE_TOKEN"
        return f"set {variables}, or run `gh auth login`"


def is_cloud(name: str) -> bool:
    return name == "github.com" or name.endswith(".ghe.com")


def default_host() -> str:
    return _host_in("GH_HOST") or _host_in("GITHUB_SERVER_URL") or "github.com"


def find_host(name: str | None = None) -> Host:
    """`GITHUB_API_URL` and `GITHUB_GRAPHQL_URL` belong to the host in `GITHUB_SERVER_URL`, else to the default one."""
    name = name or default_host()
    rest, graphql = f"https://api.{name}" if is_cloud(name) else f"https://{name}/api/v3", ""
    if name == (_host_in("GITHUB_SERVER_URL") or default_host()):
        rest = os.environ.get("GITHUB_API_URL", "").strip().rstrip("/") or rest
        graphql = os.environ.get("GITHUB_GRAPHQL_URL", "").strip()
    return Host(name, rest, graphql or rest.removesuffix("/v3") + "/graphql")


def find_token(host: Host) -> str | None:
    """From the environment, or else from `gh`.

    An Enterprise token in the environment goes to the default host alone, since any address could pass for a server.
    """
    for variable in _token_variables(host):
        if token := os.environ.get(variable, "").strip():
            if not (token.isascii() and token.isprintable()):
                raise InputError(f"{variable} does not hold a token; copy it again, or unset it")
            return token
    return _token_from_gh(host)


def _token_variables(host: Host) -> tuple[str, ...]:
    if is_cloud(host.name):
        return _CLOUD_VARIABLES
    return _SERVER_VARIABLES if host.name == default_host() else ()


def _token_from_gh(host: Host) -> str | None:
    # Asked about the address that will get the token, and without the variables, which `gh` would give for any host.
    address = urlsplit(host.rest_url).netloc
    line = ["gh", "auth", "token", "--hostname", host.name if address == f"api.{host.name}" else address]
    environment = {
        name: value for name, value in os.environ.items() if name not in _CLOUD_VARIABLES + _SERVER_VARIABLES
    }
    try:
        done = subprocess.run(
            line, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip() or None


def _host_in(variable: str) -> str:
    return os.environ.get(variable, "").strip().rpartition("://")[2].strip("/").lower()
