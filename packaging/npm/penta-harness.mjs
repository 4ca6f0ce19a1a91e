#!/usr/bin/env node
// Runs the program in this platform's package. `npx penta-harness` starts here, on Windows too.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";

const platformPackage = `penta-harness-${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(127);
}

/** @returns {string} */
function findProgram() {
  const name = process.platform === "win32" ? "penta.exe" : "penta";
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/bin/${name}`);
  } catch {
    return fail(
      `the package ${platformPackage} is not installed\n` +
        "hint: install penta-harness again, with its optional dependencies. " +
        "They cover Linux with glibc, macOS, and Windows on x86-64",
    );
  }
}

const penta = spawn(findProgram(), process.argv.slice(2), {
  argv0: "penta-harness",
  stdio: "inherit",
});
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => penta.kill(signal));
}
penta.on("error", (error) => fail(`could not run penta: ${error.message}`));
penta.on("exit", (code, signal) => {
  process.exitCode = code ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
