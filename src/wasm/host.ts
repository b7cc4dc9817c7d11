/** The one place that asks the host for modules, instances and memories. What it refuses becomes a `limit` error. */
import { WirecolError } from "../errors.ts";
import { isAllocationFailure, outOfMemory } from "../out-of-memory.ts";
import { encodeModule } from "./encode.ts";
import type { ModuleBuilder } from "./module.ts";

export const PAGE_BYTES = 65_536;

export function compileModule(module: ModuleBuilder | Uint8Array<ArrayBuffer>): WebAssembly.Module {
  const bytes = module instanceof Uint8Array ? module : encodeModule(module);
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    throw new WirecolError("limit", `WebAssembly refused a module: ${(cause as Error).message}`, {}, { cause });
  }
}

/** Gives the exports of a new instance. Every module here takes its imports from `env`. */
export function instantiate<Exports>(module: WebAssembly.Module, env: WebAssembly.ModuleImports): Exports {
  return reservingAddresses(() => new WebAssembly.Instance(module, { env }).exports as Exports);
}

export function newMemory(initialBytes: number, maxBytes?: number): WebAssembly.Memory {
  const maximum = maxBytes === undefined ? undefined : pagesFor(maxBytes);
  return reservingAddresses(() => new WebAssembly.Memory({ initial: pagesFor(initialBytes), maximum }));
}

/** Makes a memory hold at least `bytes`. If it has to grow, all views of it become empty. */
export function growMemory(memory: WebAssembly.Memory, bytes: number): void {
  const missing = bytes - memory.buffer.byteLength;
  try {
    if (missing > 0) memory.grow(pagesFor(missing));
  } catch (cause) {
    throw outOfMemory(cause);
  }
}

const surrendered = new WeakSet<ArrayBuffer>();

/** The buffer of a memory that will not be used again, for views to outlive it. It cannot be transferred or freed. */
export function surrender({ buffer }: WebAssembly.Memory): ArrayBuffer {
  surrendered.add(buffer);
  return buffer;
}

export function isSurrendered(buffer: ArrayBuffer): boolean {
  return surrendered.has(buffer);
}

/** For an error from creating a memory. To do without bounds checks, V8 reserves about 10 GB of addresses for each. */
export function explainReservation(cause: unknown): unknown {
  if (!isAllocationFailure(cause)) return cause;
  const flags = "--disable-wasm-trap-handler --wasm-max-mem-pages=16384";
  const remedy = `Where addresses are limited, as by ulimit -v, start Node with ${flags}.`;
  return new WirecolError("limit", `WebAssembly memory could not be reserved. ${remedy}`, {}, { cause });
}

function reservingAddresses<Result>(create: () => Result): Result {
  try {
    return create();
  } catch (error) {
    throw explainReservation(error);
  }
}

function pagesFor(bytes: number): number {
  return Math.ceil(bytes / PAGE_BYTES);
}
