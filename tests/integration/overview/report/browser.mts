// Opens a page in headless Chromium, takes the steps that come as JSON on stdin, and prints what
// it saw. It speaks the DevTools protocol over a pipe, so no port is opened.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";

type Step =
  | { ask: string }
  | { type: string }
  | { press: keyof typeof KEYS }
  | { screen: [width: number, height: number] }
  | { scheme: "light" | "dark" }
  | { screenshot: string };

interface Reply {
  data?: string;
  sessionId?: string;
  targetId?: string;
  result?: { value?: unknown };
  exceptionDetails?: unknown;
}

interface Message {
  id?: number;
  result?: Reply;
  error?: unknown;
  method?: string;
  params?: { request?: { url: string } };
}

const KEYS = {
  "/": [191, "/"],
  f: [70, "f"],
  t: [84, "t"],
  Enter: [13, "\r"],
  Escape: [27, ""],
  Tab: [9, ""],
} as const;
const COMPLAINTS = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];
const FLAGS = [
  ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
  ...["--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"],
  `--user-data-dir=${mkdtempSync(join(tmpdir(), "chromium-"))}`,
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const browser = spawn("chromium", FLAGS, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
const seen = { answers: [] as unknown[], complaints: [] as unknown[], requests: [] as string[] };
const awaited = new Map<number | string | undefined, (message: Message) => void>();
let [unread, sent] = ["", 0];
let sessionId: string | undefined;

(browser.stdio[4] as Readable).setEncoding("utf8").on("data", (chunk: string) => {
  const texts = (unread + chunk).split("\0");
  unread = texts.pop() ?? "";
  for (const message of texts.map((text): Message => JSON.parse(text))) {
    awaited.get(message.id ?? message.method)?.(message);
    if (COMPLAINTS.includes(message.method ?? "")) seen.complaints.push(message.params);
    if (message.method === "Network.requestWillBeSent")
      seen.requests.push(message.params?.request?.url ?? "");
  }
});

const arrival = (key: number | string) => new Promise<Message>((done) => awaited.set(key, done));

async function call(method: string, params: object = {}): Promise<Reply> {
  const id = ++sent;
  (browser.stdio[3] as Writable).write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  const { result, error } = await arrival(id);
  if (!result || result.exceptionDetails) throw new Error(JSON.stringify({ params, result, error }));
  return result;
}

async function evaluate(expression: string): Promise<unknown> {
  const { result } = await call("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
  return result?.value ?? null;
}

async function take(step: Step): Promise<void> {
  if ("ask" in step) {
    seen.answers.push(await evaluate(step.ask));
  } else if ("type" in step) {
    await call("Input.insertText", { text: step.type });
  } else if ("press" in step) {
    const [windowsVirtualKeyCode, text] = KEYS[step.press];
    for (const type of ["keyDown", "keyUp"]) {
      await call("Input.dispatchKeyEvent", { type, key: step.press, windowsVirtualKeyCode, text });
    }
  } else if ("screen" in step) {
    const [width, height] = step.screen;
    await call("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
  } else if ("scheme" in step) {
    await call("Emulation.setEmulatedMedia", {
      features: [{ name: "prefers-color-scheme", value: step.scheme }],
    });
  } else {
    writeFileSync(step.screenshot, (await call("Page.captureScreenshot")).data ?? "", "base64");
  }
  // By the second frame, the events that the step caused have been handled.
  await evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

try {
  const { targetId } = await call("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await call("Target.attachToTarget", { targetId, flatten: true }));
  for (const domain of ["Page", "Runtime", "Log", "Network"]) await call(`${domain}.enable`);
  const loaded = arrival("Page.loadEventFired");
  await call("Page.navigate", { url: pathToFileURL(process.argv[2]).href });
  await loaded;
  for (const step of JSON.parse(readFileSync(0, "utf8")) as Step[]) await take(step);
  console.log(JSON.stringify(seen));
} finally {
  browser.kill();
  await once(browser, "exit");
}
