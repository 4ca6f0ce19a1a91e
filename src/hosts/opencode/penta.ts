// Hands OpenCode's events to the `penta` program, which makes every decision.

import { spawnSync } from "node:child_process";

const TIMEOUT_MS = 10_000;

interface Host {
  directory: string;
  client: {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
  };
}

interface Session {
  identity: { id: string; parent?: string; agent?: string };
  /** What penta gave at the start. It goes into the system prompt, which OpenCode does not save. */
  context?: string;
  /** What the agent has said since its last tool call. */
  answer?: string;
}

interface Part {
  id: string;
  sessionID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  time?: { end?: number };
}

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
  args?: unknown;
}

interface Event {
  type: string;
  properties: { sessionID?: string; info?: { id: string }; part?: Part };
}

interface Answer {
  context?: string;
  refusal?: string;
}

export const Penta = async ({ client, directory }: Host): Promise<object> => {
  if (runPenta(["--version"]) === "") return {};
  const sessions = new Map<string, Session>();
  /** The sessions that began in this process. Any other is being resumed. */
  const created = new Set<string>();

  const tell = (name: string, session: Session | undefined, details: object = {}): Answer => {
    if (!session) return {};
    const payload = { hook_event_name: name, cwd: directory, session: session.identity, ...details };
    try {
      return JSON.parse(runPenta(["hook", "opencode"], JSON.stringify(payload)) || "{}");
    } catch {
      return {};
    }
  };

  const start = async (id: string, agent: string, prompt: string): Promise<void> => {
    const found = await client.session.get({ path: { id } }).catch(() => undefined);
    const session: Session = { identity: { id, parent: found?.data?.parentID, agent } };
    sessions.set(id, session);
    session.context = tell("session.start", session, { prompt, resumes: !created.has(id) }).context;
  };

  return {
    config: async (config: { mcp?: Record<string, unknown> }): Promise<void> => {
      config.mcp = { penta: { type: "local", command: ["penta", "mcp"] }, ...config.mcp };
    },

    "chat.message": async (
      { sessionID }: { sessionID: string },
      { message, parts }: { message: { agent: string }; parts: Part[] },
    ): Promise<void> => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n\n");
      if (!sessions.has(sessionID)) await start(sessionID, message.agent, prompt);
      const last = typed.at(-1);
      const { context } = last ? tell("chat.message", sessions.get(sessionID), { prompt }) : {};
      // Parts are sorted by their ids.
      if (last && context) parts.push({ ...last, id: `${last.id}p`, text: context, synthetic: true });
    },

    "experimental.chat.system.transform": async (
      { sessionID = "" }: { sessionID?: string },
      { system }: { system: string[] },
    ): Promise<void> => {
      const context = sessions.get(sessionID)?.context;
      // Some models take only one system message.
      if (context) system.push(`${system.pop() ?? ""}\n\n${context}`);
    },

    "tool.execute.before": async (call: Call, { args }: { args: unknown }): Promise<void> => {
      const { tool, sessionID: id, callID } = call;
      if (tool !== "bash" && tool !== "task") return;
      const session = sessions.get(id) ?? { identity: { id } };
      const { refusal } = tell("tool.execute.before", session, { tool, call: callID, args });
      if (refusal) throw new Error(`Refused by penta: ${refusal}`);
    },

    "tool.execute.after": async (call: Call, result: { output: string }): Promise<void> => {
      const { tool, sessionID, callID, args } = call;
      if (tool !== "bash") return;
      const details = { tool, call: callID, args, output: result.output };
      const { context } = tell("tool.execute.after", sessions.get(sessionID), details);
      if (context) result.output += `\n\n${context}`;
    },

    event: async ({ event: { type, properties } }: { event: Event }): Promise<void> => {
      const { info, part, sessionID = part?.sessionID ?? "" } = properties ?? {};
      if (type === "session.created" && info) created.add(info.id);
      const session = sessions.get(sessionID);
      if (!session) return;
      if (part?.type === "text" && part.time?.end) session.answer = part.text;
      if (part?.type === "tool") session.answer = undefined;
      if (type === "session.compacted") session.context = tell(type, session).context ?? session.context;
      if (type === "session.idle") tell(type, session, { answer: session.answer });
    },
  };
};

/**
 * Returns what penta prints, which is empty if it is not installed, fails or is too slow. The call
 * blocks, because `opencode run` exits without waiting for the handlers of its last event.
 */
function runPenta(args: string[], input = ""): string {
  const limits = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", maxBuffer: 64 << 20 } as const;
  const { status, stdout } = spawnSync("penta", args, { ...limits, input, encoding: "utf8" });
  return status === 0 ? stdout.trim() : "";
}
