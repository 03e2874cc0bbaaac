"""`agent_round.py AGENT PROMPT OPTIONS` runs the next round in the box's workspace, and prints it with the edits."""

import json
import sys
from pathlib import Path

import msgspec

from outrider.engine.agents import parse_agent
from outrider.engine.agents.model import AgentRound
from outrider.engine.edits import REGULAR, FileContent
from outrider.engine.records import to_data, to_json
from outrider.harness.agents import confine_agent, run_agent
from outrider.harness.shell import Shell
from outrider.harness.workspace import Workspace

if __name__ == "__main__":
    agent, folder, stored = parse_agent(sys.argv[1]), Path.home() / "outrider/work", Path.home() / "round.json"
    if not folder.exists():
        Workspace.from_files(folder, {"README.md": FileContent(REGULAR, b"Hello\n")})
    workspace = Workspace(folder)
    options = {"timeout": 300, "confinement": confine_agent(workspace, agent), **json.loads(sys.argv[3])}
    if stored.exists():
        options["previous"] = msgspec.json.decode(stored.read_bytes(), type=AgentRound)
    with Shell() as shell:
        result = run_agent(shell, workspace, agent, sys.argv[2], **options)
    stored.write_text(to_json(result))
    print(json.dumps(to_data(result) | {"paths": list(workspace.changes())}))
