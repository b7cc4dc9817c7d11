/** How to share out the address space where `ulimit -v` limits it, as it does on many clusters. */
import { existsSync, readFileSync } from "node:fs";

const GIB = 2 ** 30;
const LIMITS_FILE = "/proc/self/limits";
/** With this much, every thread can have the 10 GB that V8 reserves for each WebAssembly memory. */
const AMPLE_BYTES = 2048 * GIB;
/** What a thread reserves apart from WebAssembly memories: 711 MB for the main thread of Node 20. */
const THREAD_BYTES = 0.75 * GIB;
/** The decoder's, and that of the output format. */
const MEMORIES_PER_THREAD = 2;

export interface AddressBudget {
  /** The most that one WebAssembly memory may reserve, and so hold. */
  readonly memoryBytes: number;
  readonly threads: number;
}

/** `null` where the address space is ample. Only Linux enforces a limit, and only it has the file. */
export function addressBudget(): AddressBudget | null {
  const found = existsSync(LIMITS_FILE) && /^Max address space +(\d+)/m.exec(readFileSync(LIMITS_FILE, "latin1"));
  const limit = found ? Number(found[1]) : AMPLE_BYTES;
  if (limit >= AMPLE_BYTES) return null;
  // Large records come first until a memory has 1 GiB. What is left over after that goes to threads as well.
  const memoryBytes = Math.min(Math.max(limit / 16, Math.min(limit / 8, GIB)), 4 * GIB);
  // One more memory decompresses the input, and an eighth stays free for buffers.
  const forThreads = limit - memoryBytes - limit / 8;
  const threads = Math.floor(forThreads / (THREAD_BYTES + MEMORIES_PER_THREAD * memoryBytes));
  return { memoryBytes, threads: Math.max(threads, 1) };
}
