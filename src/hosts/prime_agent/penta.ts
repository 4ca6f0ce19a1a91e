// Hands PrimeAgent's events to the `penta` program, which makes every decision.

import { execFile } from "node:child_process";

const TIMEOUT_MS = 10_000;
/** A question that nobody has answered after this long counts as a no. */
const QUESTION_MS = 300_000;

interface Event {
  input?: { code?: unknown; command?: unknown };
  isError?: boolean;
}

interface Answer {
  /** The call is blocked for this `reason`, unless the person allows it. */
  ask?: boolean;
  reason?: string;
}

interface Context {
  cwd: string;
  hasUI: boolean;
  ui: { confirm(title: string, message: string, options: { timeout: number }): Promise<boolean> };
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
  const relay = (name: string, wanted: (event: Event) => boolean = () => true): void =>
    host.on(name, async (event, context) => {
      try {
        const { cwd, sessionManager: sessions } = context;
        const id = sessions.getSessionId();
        if (!wanted(event)) return undefined;
        const session = {
          id,
          name: sessions.getSessionName(),
          file: sessions.getSessionFile(),
          header: sessions.getHeader(),
        };
        const payload = { hook_event_name: name, cwd, event, session, has_started: started.has(id) };
        if (name === "before_agent_start") started.add(id);
        const printed = await runHook(JSON.stringify(payload));
        const answer: Answer | undefined = printed.trim() ? JSON.parse(printed) : undefined;
        return answer?.ask && (await personAllows(context, answer)) ? undefined : answer;
      } catch {
        // A tool call is blocked if its handler throws.
        return undefined;
      }
    });

  // This one fires again for each follow-up message.
  relay("before_agent_start");
  relay("tool_call", runsScript);
  relay("tool_result", (event) => runsScript(event) || event.isError === true);
  relay("session_compact");
  relay("agent_end");
  relay("session_shutdown");
}

function runsScript({ input }: Event): boolean {
  return typeof (input?.code ?? input?.command) === "string";
}

/** Asks the person. With nobody to ask, or if asking fails, the answer is no. */
async function personAllows(context: Context, { reason = "" }: Answer): Promise<boolean> {
  try {
    const options = { timeout: QUESTION_MS };
    return context.hasUI && (await context.ui.confirm("Allow this call?", reason, options));
  } catch {
    return false;
  }
}

/** What penta prints. Empty if it is not installed, fails or is too slow. */
function runHook(payload: string): Promise<string> {
  return new Promise((resolve) => {
    const limits = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", maxBuffer: 64 << 20 } as const;
    const child = execFile("penta", ["hook", "prime-agent"], limits, (error, answer) =>
      resolve(error ? "" : answer),
    );
    child.stdin?.on("error", () => {}).end(payload);
  });
}
