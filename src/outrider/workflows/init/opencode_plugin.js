// Written by `outrider init`, and removed by `outrider init --undo`. It passes OpenCode's events to outrider's hook.
import { spawn } from "node:child_process";

const [program, ...options] = HOOK_COMMAND;

function askHook(event) {
  return new Promise((resolve) => {
    const hook = spawn(program, options, { stdio: ["pipe", "pipe", "ignore"] });
    let answer = "";
    hook.stdout.on("data", (text) => (answer += text));
    hook.stdin.on("error", () => {});
    hook.on("error", () => resolve({ systemMessage: `${program} cannot start. Run \`outrider init\` again.` }));
    hook.on("close", () => resolve(answer ? JSON.parse(answer) : {}));
    hook.stdin.end(JSON.stringify(event));
  });
}

export const OutriderPlugin = async ({ client, directory }) => {
  // The agent and model of each conversation that the user leads. A subagent's has no entry.
  const conversations = new Map();
  const interrupted = new Set();

  async function send(name, sessionID, fields = {}) {
    const answer = await askHook({ hook_event_name: name, session_id: sessionID, cwd: directory, ...fields });
    if (answer.systemMessage) {
      await client.tui.showToast({ body: { message: answer.systemMessage, variant: "info", duration: 15000 } });
    }
    return answer;
  }

  return {
    "chat.message": async ({ sessionID, agent, model }) => {
      const session = await client.session.get({ path: { id: sessionID } });
      if (session.data?.parentID) return;
      conversations.set(sessionID, { agent, model });
      interrupted.delete(sessionID);
      await send("UserPromptSubmit", sessionID);
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const answer = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (answer.decision === "deny") throw new Error(answer.reason);
    },
    event: async ({ event }) => {
      const sessionID = event.properties?.sessionID;
      if (event.type === "session.error") interrupted.add(sessionID);
      if (event.type !== "session.idle" || !conversations.has(sessionID) || interrupted.has(sessionID)) return;
      const answer = await send("Stop", sessionID);
      if (answer.decision !== "block") return;
      const body = { ...conversations.get(sessionID), parts: [{ type: "text", text: answer.reason }] };
      await client.session.promptAsync({ path: { id: sessionID }, body });
    },
  };
};
