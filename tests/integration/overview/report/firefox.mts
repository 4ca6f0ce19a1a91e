// Drives headless Firefox through its Marionette protocol, on a free port of the loopback address.
// Each message is its length in bytes, a colon, and JSON.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Driver } from "./driver.mjs";

type Reply = [type: 1, id: number, error: unknown, result: { value?: unknown } | null];

/** The characters by which WebDriver names keys. */
const KEYS: Record<string, string> = { Enter: "\uE006", Escape: "\uE00C", Tab: "\uE004" };
const PREFERENCES = {
  "marionette.port": 0,
  // No name is looked up, so Firefox reaches none of its own services.
  "network.dns.disabled": true,
  // The page's errors and messages are printed.
  "browser.dom.window.dump.enabled": true,
  "devtools.console.stdout.content": true,
  // Each process that is started costs time.
  "dom.ipc.processPrelaunch.enabled": false,
  "browser.newtab.preload": false,
  "browser.newtabpage.enabled": false,
  "browser.startup.page": 0,
  "toolkit.legacyUserProfileCustomizations.stylesheets": true,
};

export async function startFirefox(): Promise<Driver> {
  const profile = mkdtempSync(join(tmpdir(), "firefox-"));
  const settings = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, "user.js"), settings.join(""));
  // Without this style, a window cannot be as narrow as a phone.
  mkdirSync(join(profile, "chrome"));
  writeFileSync(join(profile, "chrome/userChrome.css"), ":root { min-width: 0 !important } #navigator-toolbox { display: none }");
  const flags = ["--headless", "--marionette", "--no-remote", "--profile", profile];
  const browser = spawn("firefox-esr", flags, { stdio: ["ignore", "pipe", "pipe"] });
  const complaints: string[] = [];
  for (const input of [browser.stdout, browser.stderr]) {
    createInterface({ input }).on("line", (line) => /file:.*\.html/.test(line) && complaints.push(line));
  }

  const portFile = join(profile, "MarionetteActivePort");
  const port = () => (existsSync(portFile) ? Number(readFileSync(portFile, "utf8")) : 0);
  while (!port()) {
    if (browser.exitCode !== null) throw new Error(`Firefox ended with the code ${browser.exitCode}`);
    await sleep(50);
  }
  const socket = connect(port(), "127.0.0.1");
  const awaited = new Map<number, (reply: Reply) => void>();
  let [unread, sent] = [Buffer.alloc(0), 0];
  socket.on("data", (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    for (let start = unread.indexOf(":") + 1; start > 0; start = unread.indexOf(":") + 1) {
      const end = start + Number(unread.toString("utf8", 0, start - 1));
      if (unread.length < end) break;
      const reply: Reply = JSON.parse(unread.toString("utf8", start, end));
      unread = unread.subarray(end);
      awaited.get(reply[1])?.(reply);
    }
  });

  async function call(command: string, params: object = {}): Promise<unknown> {
    const id = ++sent;
    const text = JSON.stringify([0, id, `WebDriver:${command}`, params]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = await new Promise<Reply>((done) => awaited.set(id, done));
    if (error) throw new Error(JSON.stringify({ params, error }));
    return result?.value ?? null;
  }

  async function pressEach(keys: string[]): Promise<void> {
    const actions = keys.flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    await call("PerformActions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  await call("NewSession");
  return {
    complaints,
    requests: [],
    async visit(url) {
      await call("Navigate", { url });
    },
    evaluate: (expression) => call("ExecuteScript", { script: `return (${expression});`, args: [] }),
    type: (text) => pressEach([...text]),
    press: (key) => pressEach([KEYS[key] ?? key]),
    async resize(width, height) {
      await call("SetWindowRect", { width, height });
    },
    preferScheme: () => Promise.reject(new Error("only Chromium changes its colour scheme")),
    screenshot: async () => String(await call("TakeScreenshot", { full: false })),
    async quit() {
      socket.destroy();
      browser.kill();
      await once(browser, "exit");
    },
  };
}
