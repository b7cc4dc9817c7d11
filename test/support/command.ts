import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { resolve } from "node:path";

/** The built command. */
export const MAIN = resolve("dist/cli/main.js");

/** Runs the command to its end, 80 columns wide and with text output unless `options` say otherwise. */
export function runCommand(args: readonly string[], { env, ...options }: SpawnSyncOptions = {}) {
  return spawnSync(process.execPath, [MAIN, ...args], {
    encoding: "utf8",
    ...options,
    env: { ...process.env, COLUMNS: "80", ...env },
  });
}
