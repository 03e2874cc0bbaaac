#!/bin/bash
# install.sh [claude codex gemini opencode copilot aider mini]: put real clients in $AGENT_RIG, for Linux on x86-64.
set -euo pipefail
rig=${AGENT_RIG:-${TMPDIR:-/tmp}/agent-rig}
mkdir -p "$rig/bin"

from_npm() {
  npm install --silent --prefix "$rig" --no-audit --no-fund --ignore-scripts "$1"
  ln -sf "$rig/node_modules/$2" "$rig/bin/$name"
}

from_pypi() {
  python3 -m venv "$rig/$name"
  "$rig/$name/bin/pip" install --quiet "$@"
  ln -sf "$rig/$name/bin/$name" "$rig/bin/$name"
}

[ $# -gt 0 ] || set -- claude codex
for name; do
  [ -e "$rig/bin/$name" ] && continue
  case $name in
    claude) from_npm @anthropic-ai/claude-code @anthropic-ai/claude-code-linux-x64/claude ;;
    codex) from_npm @openai/codex @openai/codex/bin/codex.js ;;
    gemini) from_npm @google/gemini-cli @google/gemini-cli/bundle/gemini.js ;;
    opencode) from_npm opencode-ai opencode-linux-x64/bin/opencode ;;
    copilot) from_npm @github/copilot @github/copilot-linux-x64/copilot ;;
    aider) from_pypi aider-chat ;;
    mini) from_pypi mini-swe-agent litellm==1.81.10 ;; # With litellm 1.115, it cannot price a reply.
    *) echo "$name is not a known client" >&2; exit 2 ;;
  esac
done
