// Imitates the part of PrimeAgent that penta's extension uses. It fires the events from stdin in
// one child session, and prints the answers. Usage: node fake_prime_agent.mjs EXTENSION

import { readFileSync } from "node:fs";

type Handler = (event: unknown, context: unknown) => Promise<unknown>;

const handlers = new Map<string, Handler>();
const extension = await import(process.argv[2]);
extension.default({ on: (name: string, handler: Handler) => handlers.set(name, handler) });

const sessionManager = {
  getSessionId: () => "child",
  getSessionName: () => "tester",
  getSessionFile: () => undefined,
  getHeader: () => ({ rlmDepth: 1, parentSession: "parent.jsonl" }),
};
const answers = [];
for (const [name, event] of JSON.parse(readFileSync(0, "utf8"))) {
  answers.push(await handlers.get(name)?.(event, { cwd: process.cwd(), sessionManager }));
}
console.log(JSON.stringify(answers));
