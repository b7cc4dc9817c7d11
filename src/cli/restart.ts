/** Where the address space is limited, WebAssembly needs flags that Node takes only when it starts. */
import { addressBudget } from "../node/address-space.ts";

const MAX_PAGES_FLAG = "--wasm-max-mem-pages";
const PAGE_BITS = 16;
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** Calls `run`, in this process if it can, or else in a child with those flags, whose ending this process copies. */
export async function withRoomForWebAssembly(run: () => Promise<unknown>): Promise<unknown> {
  const budget = addressBudget();
  if (!budget || process.execArgv.some((flag) => flag.startsWith(MAX_PAGES_FLAG))) return run();
  const { spawn } = await import("node:child_process");
  // The first flag drops the guard regions of each memory. Without the second, each would still reserve 4 GiB.
  const pages = Math.floor(budget.memoryBytes / 2 ** PAGE_BITS);
  const flags = ["--disable-wasm-trap-handler", `${MAX_PAGES_FLAG}=${pages}`];
  const args = process.argv.slice(1);
  const child = spawn(process.execPath, [...process.execArgv, ...flags, ...args], { stdio: descriptorsFor(args) });
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => child.kill(signal));
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("exit", (status, signal) => {
      process.exitCode = status ?? 1;
      if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
      resolve(status);
    });
  });
}

/** The standard streams, and the descriptors that arguments name, as the shell's `<(command)` does. */
function descriptorsFor(args: readonly string[]): (number | "ignore")[] {
  const named = args.flatMap((arg) => /\/(?:dev|proc\/self)\/fd\/(\d{1,5})$/.exec(arg)?.[1] ?? []).map(Number);
  const wanted = new Set([0, 1, 2, ...named]);
  return Array.from({ length: Math.max(...wanted) + 1 }, (_, fd) => (wanted.has(fd) ? fd : "ignore"));
}
