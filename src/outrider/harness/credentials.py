"""Where a user's credentials are: in files, in variables and behind sockets."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from outrider.engine.redaction import find_tokens

__all__ = [
    "credential_paths",
    "credential_sockets",
    "git_settings_files",
    "home_path",
    "is_credential_variable",
    "listening_sockets",
    "settings_files",
    "without_credentials",
]

_CREDENTIALS = """
    .ssh .gnupg .netrc .git-credentials .git-credential-cache .config/git/credentials .cache/git/credential
    .config/gh .config/hub .config/glab-cli .config/github-copilot .config/Cursor .cursor/mcp.json
    .aws .azure .config/gcloud .gsutil .boto .s3cfg .oci .config/doctl .config/rclone .fly/config.yml .vault-token
    .terraform.d/credentials.tfrc.json .terraformrc .pulumi/credentials.json .kube .config/helm
    .docker/config.json .docker/run .docker/desktop .dockercfg .config/containers/auth.json
    .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .local/share/gem/credentials
    .config/pypoetry/auth.toml .local/share/uv/credentials .composer/auth.json .config/composer/auth.json
    .m2/settings-security.xml .ivy2/.credentials .sbt/.credentials .cache/huggingface/token .huggingface/token
    .cache/huggingface/stored_tokens .pgpass .my.cnf .env .envrc .bash_history .zsh_history .local/share/fish
    .password-store .1password .config/op .config/sops .local/share/keyrings .local/share/kwalletd
    .local/share/python_keyring .pki .Xauthority .mozilla .config/google-chrome .config/chromium
    .config/cursor .cursor/cli-config.json .config/glab .config/tea .config/netlify .config/.wrangler
    Library/Keychains Library/Cookies
""".split()  # noqa: SIM905
_CREDENTIALS += [f"Library/Application Support/{path}" for path in ("pypoetry/auth.toml", "Google/Chrome", "Firefox")]
_MOUNTED_SECRETS = ("/run/secrets", "/var/run/secrets")
# These hold settings that tools need, such as a package mirror, and may hold a credential too. Each stands with the
# variable that names another copy of it, if there is one.
_SETTINGS = {
    ".npmrc": "NPM_CONFIG_USERCONFIG",
    ".config/pip/pip.conf": "PIP_CONFIG_FILE",
    ".config/uv/uv.toml": "UV_CONFIG_FILE",
    ".gitconfig": "GIT_CONFIG_GLOBAL",
    ".condarc": "CONDARC",
    ".bundle/config": "BUNDLE_USER_CONFIG",
    ".config/go/env": "GOENV",
} | dict.fromkeys(
    """
    .pip/pip.conf /etc/pip.conf .config/git/config .yarnrc .yarnrc.yml .config/pnpm/rc .bunfig.toml .gemrc
    .cargo/config .cargo/config.toml .m2/settings.xml .gradle/gradle.properties .nuget/NuGet/NuGet.Config
    .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .config/fish/config.fish
    """.split(),  # noqa: SIM905
    "",
)
# A variable can move a folder of the home folder elsewhere.
_MOVED_BY = {
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".local/state": "XDG_STATE_HOME",
    ".cache": "XDG_CACHE_HOME",
    ".cache/go-build": "GOCACHE",
    ".cache/huggingface": "HF_HOME",
    ".config/gh": "GH_CONFIG_DIR",
    ".config/gcloud": "CLOUDSDK_CONFIG",
    ".azure": "AZURE_CONFIG_DIR",
    ".cargo": "CARGO_HOME",
    ".docker": "DOCKER_CONFIG",
    ".gnupg": "GNUPGHOME",
    ".gradle": "GRADLE_USER_HOME",
    ".claude": "CLAUDE_CONFIG_DIR",
    ".codex": "CODEX_HOME",
    ".config/mini-swe-agent": "MSWEA_GLOBAL_CONFIG_DIR",
    ".copilot": "COPILOT_HOME",
    "go": "GOPATH",
    "go/pkg/mod": "GOMODCACHE",
}
# These variables take the place of the home folder itself, for one path.
_HOME_BY = {".claude.json": "CLAUDE_CONFIG_DIR", ".gemini": "GEMINI_CLI_HOME"}
_GIT_INCLUDE = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"#;\r\n]+)', re.IGNORECASE | re.MULTILINE)
_SECRET_NAME = re.compile(
    r"(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|EXTRAHEADER)(?![A-Z])"
    r"|(?<![A-Z])(?:(?:API|ACCESS|PRIVATE)[_.-]KEY|AUTH(?:IDENT)?|PAT|PASS|DSN|COOKIE|JWT)(?![A-Z])"
    r"|[_.-](?:KEY|PWD)$|^(?:OP|BW)_SESSION|^BUNDLE_(?!BUILD|MIRROR|LOCAL|GEM__)\w+__(?:COM|ORG|NET|IO|DEV)$",
    re.IGNORECASE,
)
_ACCESS_VARIABLE = re.compile(
    r"SSH_\w+|\w+_ASKPASS|GIT_SSH\w*|GIT_CONFIG_(?:COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)|GPG_\w+|GNOME_KEYRING_\w+"
    r"|DBUS_\w+|DOCKER_(?:HOST|CERT_PATH)|CONTAINER_HOST|KUBECONFIG|NETRC|KRB5CCNAME|(?:WAYLAND_)?DISPLAY|XAUTHORITY"
    r"|TMUX|VSCODE_\w*IPC\w*"
)
# A user name alone counts in a web address, where it is usually a token.
_SECRET_VALUE = re.compile(r"://[^\s/@]*:[^\s/]*@|https?://[^\s/@]+@|\bpassword=|;pwd=|\bauthorization:", re.I)
_ASSIGNED_NAME = re.compile(r"""([\w.-]{1,100})["']?[ \t]{0,40}[:=]|^(?:set -\w+ )?["/]?(\S{1,200}?)"? """)
_XML_SECRETS = re.compile(
    r"<(servers|packageSourceCredentials|apikeys|[\w.-]*(?:password|passphrase|token|secret))>.*?</\1>", re.I | re.S
)
_WELL_KNOWN_SOCKETS = ("/var/run/docker.sock", "/run/podman/podman.sock", "/run/containerd/containerd.sock")
_HARMLESS_SOCKETS = re.compile(r"/run/(?:nscd|systemd/(?:resolve|userdb|journal))/")


def home_path(path: str) -> Path:
    """Return the place of a path that is by default below the home folder, such as `.config/gh`."""
    for folder in (Path(path), *Path(path).parents):
        moved = os.environ.get(_MOVED_BY.get(folder.as_posix(), ""), "").partition(os.pathsep)[0]
        if os.path.isabs(moved):
            return Path(moved) / Path(path).relative_to(folder)
    home = os.environ.get(_HOME_BY.get(path.partition("/")[0], ""), "")
    return Path(home, path) if os.path.isabs(home) else Path.home() / path


def credential_paths() -> set[Path]:
    """Return the files and folders that exist to hold credentials."""
    paths = set(map(Path, _MOUNTED_SECRETS))
    for path in _CREDENTIALS:
        paths |= {Path.home() / path, home_path(path)}
    paths.update(_files_named_by_variables())
    # `~/.env` may be a virtual environment.
    existing = {path for path in paths if os.path.exists(path) and not os.path.exists(path / "pyvenv.cfg")}
    return existing | {target for path in existing for target in _linked_files(path)}


def settings_files() -> dict[Path, str]:
    """Return the settings files that may hold a credential, each with the variable that can name another copy."""
    files = {}
    for path, variable in _SETTINGS.items():
        chosen = os.environ.get(variable) or os.environ.get(variable.lower())
        files[home_path(path)] = "" if chosen else variable
        if chosen:
            files[Path(chosen).absolute()] = variable
    for settings in (os.environ.get("GIT_CONFIG_GLOBAL"), home_path(".gitconfig"), home_path(".config/git/config")):
        if settings:
            files = git_settings_files(Path(settings).absolute()) | files
    return files


def git_settings_files(settings: Path) -> dict[Path, str]:
    """Return one of git's settings files and those that it includes, in the form of `settings_files`."""
    files = {settings: ""}
    pending = [settings]
    for file in pending:
        try:
            text = os.fsdecode(file.read_bytes()) if file.is_file() else ""
        except OSError:
            continue
        for name in _GIT_INCLUDE.findall(text):
            included = Path(os.path.realpath(file.parent / os.path.expanduser(name.strip())))
            if included not in files and os.path.isfile(included):
                files[included] = ""
                pending.append(included)
    return files


def is_credential_variable(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.search(name) or _ACCESS_VARIABLE.fullmatch(name)) or _holds_credential(value)


def without_credentials(settings: str) -> str:
    """Return the text of a settings file without the lines or elements that hold a credential."""
    if "\0" in settings:  # It is in UTF-16, where no pattern would match.
        return ""
    lines = []
    for line in _XML_SECRETS.sub("", settings).splitlines(keepends=True):
        names = [assigned or leading for assigned, leading in _ASSIGNED_NAME.findall(line)]
        is_heading = line.lstrip().startswith("[") and line.rstrip().endswith("]")
        if is_heading:
            # The heading must stay a heading, or its settings would join the section above.
            lines.append("[removed]\n" if _holds_credential(line) else line)
        elif not (_holds_credential(line) or any(map(_SECRET_NAME.search, names))):
            lines.append(line)
    return "".join(lines)


def credential_sockets() -> set[Path]:
    """Return the sockets of the SSH agent, the container engine and the session's bus that this user could open."""
    candidates = list(_WELL_KNOWN_SOCKETS)
    for name in ("SSH_AUTH_SOCK", "DOCKER_HOST", "CONTAINER_HOST", "DBUS_SESSION_BUS_ADDRESS"):
        candidates += re.findall(r"^(?:unix://|unix:path=)?(/[^,;]+)", os.environ.get(name, ""))
    if runtime := os.environ.get("XDG_RUNTIME_DIR"):
        candidates += [f"{runtime}/{name}" for name in ("bus", "docker.sock", "keyring/ssh", "gnupg/S.gpg-agent")]
    return set(map(Path, filter(_is_usable_socket, candidates)))


def listening_sockets() -> set[Path]:
    """Return every Unix socket that Linux lists and this user could open, but for name look-ups and logging."""
    try:
        table = os.fsdecode(Path("/proc/net/unix").read_bytes())
    except OSError:
        return set()
    paths = set(re.findall(r"^(?:\S+ +){7}(/.*)$", table, re.MULTILINE))
    return {Path(path) for path in paths if _is_usable_socket(path) and not _HARMLESS_SOCKETS.search(path)}


def _files_named_by_variables() -> Iterator[Path]:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) or name in ("KUBECONFIG", "NETRC", "XAUTHORITY"):
            yield from (Path(part) for part in value.split(os.pathsep) if os.path.isabs(part) and os.path.isfile(part))


def _holds_credential(text: str) -> bool:
    return bool(_SECRET_VALUE.search(text) or find_tokens(text))


def _is_usable_socket(path: str) -> bool:
    with suppress(OSError):
        return stat.S_ISSOCK(os.stat(path).st_mode) and os.access(path, os.W_OK)
    return False


def _linked_files(folder: Path) -> Iterator[Path]:
    """Yield the files that a folder's symlinks lead to, as when keys are kept in a repository of dotfiles."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink() and entry.is_file():
                yield Path(entry.path).resolve()
