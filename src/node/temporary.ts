import { rmSync } from "node:fs";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The files and folders that must not outlive the process. */
const paths = new Set<string>();

/** A name that no other run uses. Files are created exclusively, so it need not be secret. */
export function uniqueName(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
}

/** Has `path` removed if the process ends first. Call it before the file is made. */
export function markTemporary(path: string): void {
  if (paths.size === 0) listen("on");
  paths.add(path);
}

/** Removes `path` if it is still there. */
export function removeTemporary(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // It could not be made either, and that is the error to report.
  }
  if (paths.delete(path) && paths.size === 0) listen("off");
}

function listen(change: "on" | "off"): void {
  process[change]("exit", removeAll);
  for (const signal of SIGNALS) process[change](signal, onSignal);
}

function removeAll(): void {
  paths.forEach(removeTemporary);
}

function onSignal(signal: NodeJS.Signals): void {
  // A program that handles the signal itself decides whether to end.
  if (process.listenerCount(signal) > 1) return;
  removeAll();
  process.kill(process.pid, signal);
}
