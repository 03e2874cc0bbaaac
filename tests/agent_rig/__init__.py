"""Real agent clients against a scripted model, in a box: a scratch home, made-up keys and no network but loopback.

`install.sh` fetches the clients. A client that the machine already has is never used.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
INSTALL = Path(os.environ.get("AGENT_RIG") or Path(tempfile.gettempdir()) / "agent-rig")
MODEL = "http://127.0.0.1:8099"
VARIABLES = {
    "LANG": "C.UTF-8",
    "SHELL": "/bin/bash",
    "TERM": "dumb",
    "DO_NOT_TRACK": "1",
    "GITHUB_API_URL": f"{MODEL}/gh",
    "GITHUB_GRAPHQL_URL": f"{MODEL}/gh/graphql",
    "npm_config_registry": f"{MODEL}/npm",
    "npm_config_offline": "true",
    "ANTHROPIC_BASE_URL": MODEL,
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_AUTOUPDATER": "1",
    "OPENAI_API_BASE": f"{MODEL}/v1",
    "OPENAI_API_KEY": "dummy",
    "GOOGLE_GEMINI_BASE_URL": MODEL,
    "GEMINI_API_KEY": "dummy",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_PROVIDER_BASE_URL": f"{MODEL}/v1",
    "COPILOT_PROVIDER_API_KEY": "dummy",
    "COPILOT_MODEL": "mock",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "AIDER_ANALYTICS": "false",
    "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "1",
}
CODEX_SETTINGS = f"""model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{MODEL}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""
GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
OPENCODE_SETTINGS = {
    "autoupdate": False,
    "share": "disabled",
    "enabled_providers": ["mock"],
    "model": "mock/mock",
    "small_model": "mock/mock",
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{MODEL}/v1", "apiKey": "dummy"},
            "models": {"mock": {"cost": {"input": 3, "output": 15}}},
        }
    },
}
FAKE_GH = '#!/bin/sh\n[ "$1" = auth ] && exit 1\necho "FAKE-GH-RAN $*" | tee -a "$HOME/gh.log"\n'


class AgentRig:
    def __init__(self, home):
        self.home = home
        folders = [home / "bin", Path(sys.executable).parent, "/usr/bin", "/bin"]
        self.path = os.pathsep.join(map(str, folders))
        files = {
            "bin/gh": FAKE_GH,
            "tmp/.keep": "",
            ".bash_profile": f"export PATH={self.path}\n",  # Codex runs a login shell.
            ".gitconfig": "[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n",
            ".codex/config.toml": CODEX_SETTINGS,
            ".gemini/settings.json": json.dumps(GEMINI_SETTINGS),
            ".config/opencode/opencode.json": json.dumps(OPENCODE_SETTINGS),
        }
        for path, text in files.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_text(text)
        (home / "bin/gh").chmod(0o755)
        if node := shutil.which("node"):
            (home / "bin/node").symlink_to(node)
        self.script()

    def require(self, client):
        """Put a client on the box's PATH, or skip the test if it is not installed."""
        if not (INSTALL / "bin" / client).exists():
            pytest.skip(f"needs `tests/agent_rig/install.sh {client}`")
        (self.home / "bin" / client).symlink_to(INSTALL / "bin" / client)

    def script(self, *steps):
        """Set the model's steps: `{"sh": LINE}`, `{"tool": NAME, "args": {}}` or `{"say": TEXT}`.

        A request gets the step whose index is its number of model turns, so a resumed conversation goes on.
        """
        (self.home / "script.json").write_text(json.dumps(steps))

    def refuse(self, status, message):
        """Make the provider refuse every request."""
        error = {"type": "error", "error": {"type": "invalid_request_error", "code": status, "message": message}}
        (self.home / "fail.json").write_text(json.dumps([status, error]))

    @property
    def requests(self):
        """All that the model was shown, as the text of each request."""
        log = self.home / "requests.jsonl"
        return log.read_text().splitlines() if log.exists() else []

    def run(self, line, cwd=None):
        """Run a shell line in the box. `$RIG` is this folder."""
        own = {"HOME": self.home, "TMPDIR": self.home / "tmp", "OUTRIDER_HOME": self.home / "outrider", "RIG": HERE}
        own |= {"PATH": self.path, "CLAUDE_CODE_TMPDIR": self.home / "tmp"}
        environment = VARIABLES | {name: str(value) for name, value in own.items()}
        isolation = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
        arguments = [*isolation, sys.executable, HERE / "model.py", line]
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(arguments, cwd=cwd or self.home, env=environment, timeout=900, **streams)


@pytest.fixture
def agent_rig(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the box needs Linux's namespaces")
    return AgentRig(tmp_path_factory.mktemp("rig"))
