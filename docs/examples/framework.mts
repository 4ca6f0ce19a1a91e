import { execFileSync } from "node:child_process";

// The agent's briefing. It may be empty.
export const context = (agent: string, task: string): string =>
  execFileSync("penta", ["context", agent, "--task", task], { encoding: "utf8" });

// Archives one run: a `run` line, then a line for each step. Throws if penta refuses it.
export function record(run: object, steps: object[]): void {
  const lines = [{ type: "run", ...run }, ...steps].map((row) => JSON.stringify(row));
  execFileSync("penta", ["library", "import", "-"], { input: lines.join("\n") });
}

const [agent, task] = ["sql-helper", "Count refunded orders"];
console.log(context(agent, task) + task); // the prompt for your agent
record({ id: "job-17", agent, task, outcome: "success" }, [
  { type: "tool_call", id: "1", tool: "sql", input: { query: "TABLE refund" } },
  { type: "error", id: "1", output: 'relation "refund" does not exist' },
  { type: "tool_call", id: "2", tool: "sql", input: { query: "TABLE refunds" } },
  { type: "tool_result", id: "2", output: "12 rows" },
  { type: "final_answer", text: "12 orders were refunded." },
]);
