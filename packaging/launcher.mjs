#!/usr/bin/env node
// The npm package's `gatehouse`: starts the program for this platform, and ends as it ends.

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { join } from "node:path";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";

const isWindows = process.platform === "win32";
const platform = `${process.platform}-${process.arch}`;

/**
 * A platform's own package holds the program. The plain version has that package as a dependency.
 * @returns {string | undefined}
 */
function findProgram() {
  const modules = createRequire(import.meta.url).resolve.paths("gatehouse-workspace") ?? [];
  const dependencies = modules.map((directory) => join(directory, `gatehouse-workspace-${platform}`));
  return [fileURLToPath(new URL(".", import.meta.url)), ...dependencies]
    .map((directory) => join(directory, isWindows ? "gatehouse.exe" : "gatehouse"))
    .find((file) => existsSync(file));
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`gatehouse: ${message}`);
  process.exit(1);
}

const program =
  findProgram() ??
  fail(`no program for ${platform} was installed. Install again without --omit=optional, or build it from source.`);

// These listen before the program starts, or an early signal would leave it behind.
let isStopping = false;
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) {
  process.on(signal, () => {
    isStopping = true;
    // A terminal sends Ctrl-C to the program too, and a second one would cut its clean-up short.
    const hasIt = isWindows || (signal === "SIGINT" && [0, 1, 2].some(isatty));
    if (!hasIt) child.kill(signal);
  });
}

// npx signals the shell that it put between us. Debian's shell then dies without passing the signal on.
if (process.env.npm_command === "exec") {
  const parent = process.ppid;
  setInterval(() => {
    if (process.ppid !== parent && !isStopping) isStopping = child.kill("SIGTERM");
  }, 200).unref();
}

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${program}: ${error.message}. On Linux it needs glibc.`));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(signal ? 128 + constants.signals[signal] : code);
});
