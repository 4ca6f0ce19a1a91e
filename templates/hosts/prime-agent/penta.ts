// Hands PrimeAgent's events to the `penta` program, which makes every decision.

import { execFile } from "node:child_process";

const TIMEOUT_MS = 10_000;

interface Event {
  input?: { code?: unknown };
}

interface Context {
  cwd: string;
  sessionManager: {
    getSessionId(): string;
    getSessionName(): string | undefined;
    getSessionFile(): string | undefined;
    getHeader(): unknown;
  };
}

interface Host {
  on(name: string, handler: (event: Event, context: Context) => Promise<unknown>): void;
}

export default function penta(host: Host): void {
  const started = new Set<string>();
  const relay = (name: string, wanted: (event: Event, session: string) => boolean): void =>
    host.on(name, async (event, { cwd, sessionManager: sessions }) => {
      try {
        const id = sessions.getSessionId();
        if (!wanted(event, id)) return undefined;
        const session = {
          id,
          name: sessions.getSessionName(),
          file: sessions.getSessionFile(),
          header: sessions.getHeader(),
        };
        const answer = await ask(JSON.stringify({ hook_event_name: name, cwd, event, session }));
        return answer.trim() ? JSON.parse(answer) : undefined;
      } catch {
        // A tool call is blocked if its handler throws.
        return undefined;
      }
    });

  // This one fires again for each follow-up message.
  relay("before_agent_start", (_, session) => !started.has(session) && !!started.add(session));
  relay("tool_call", ({ input }) => typeof input?.code === "string" && input.code.includes("rlm("));
  relay("agent_end", () => true);
  relay("session_shutdown", () => true);
}

/** What penta prints. Empty if it is not installed, fails or is too slow. */
function ask(payload: string): Promise<string> {
  return new Promise((resolve) => {
    const limits = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", maxBuffer: 64 << 20 } as const;
    const child = execFile("penta", ["hook", "prime-agent"], limits, (error, answer) =>
      resolve(error ? "" : answer),
    );
    child.stdin?.on("error", () => {}).end(payload);
  });
}
