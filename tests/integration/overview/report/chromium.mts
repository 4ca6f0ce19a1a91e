// Drives headless Chromium. It speaks the DevTools protocol over a pipe, so no port is opened.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { Driver, Key } from "./driver.mjs";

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

const KEYS: Record<Key, [code: number, text: string]> = {
  "/": [191, "/"],
  f: [70, "f"],
  t: [84, "t"],
  Enter: [13, "\r"],
  Escape: [27, ""],
  Tab: [9, ""],
};
const COMPLAINTS = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];

export async function startChromium(): Promise<Driver> {
  const flags = [
    ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    ...["--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"],
    `--user-data-dir=${mkdtempSync(join(tmpdir(), "chromium-"))}`,
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const browser = spawn("chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const [complaints, requests]: [unknown[], string[]] = [[], []];
  const awaited = new Map<number | string | undefined, (message: Message) => void>();
  let [unread, sent] = ["", 0];
  let sessionId: string | undefined;

  (browser.stdio[4] as Readable).setEncoding("utf8").on("data", (chunk: string) => {
    const texts = (unread + chunk).split("\0");
    unread = texts.pop() ?? "";
    for (const message of texts.map((text): Message => JSON.parse(text))) {
      awaited.get(message.id ?? message.method)?.(message);
      if (COMPLAINTS.includes(message.method ?? "")) complaints.push(message.params);
      if (message.method === "Network.requestWillBeSent") requests.push(message.params?.request?.url ?? "");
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

  const { targetId } = await call("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await call("Target.attachToTarget", { targetId, flatten: true }));
  for (const domain of ["Page", "Runtime", "Log", "Network"]) await call(`${domain}.enable`);

  return {
    complaints,
    requests,
    async visit(url) {
      await Promise.all([arrival("Page.loadEventFired"), call("Page.navigate", { url })]);
    },
    async evaluate(expression) {
      const { result } = await call("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
      return result?.value ?? null;
    },
    async type(text) {
      await call("Input.insertText", { text });
    },
    async press(key) {
      const [windowsVirtualKeyCode, text] = KEYS[key];
      for (const type of ["keyDown", "keyUp"]) {
        await call("Input.dispatchKeyEvent", { type, key, windowsVirtualKeyCode, text });
      }
    },
    async resize(width, height) {
      await call("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    },
    async preferScheme(value) {
      await call("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
    },
    screenshot: async () => (await call("Page.captureScreenshot")).data ?? "",
    async quit() {
      browser.kill();
      await once(browser, "exit");
    },
  };
}
