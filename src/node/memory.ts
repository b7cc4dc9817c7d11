import { MessageChannel, type MessagePort } from "node:worker_threads";
import { isSurrendered } from "../wasm/host.ts";

let nowhere: MessagePort | undefined;

/** Memory that is not zeroed and belongs to no pool, so it can be transferred. */
export function allocate(length: number): Uint8Array {
  return new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
}

/**
 * Frees buffers now, by transferring them to a closed port. Left to the garbage collector they pile up, and each new
 * buffer then takes fresh pages from the system, which costs more than filling it.
 */
export function free(buffers: readonly ArrayBuffer[]): void {
  if (!nowhere) {
    nowhere = new MessageChannel().port1;
    nowhere.close();
  }
  nowhere.postMessage(
    null,
    [...new Set(buffers)].filter((buffer) => buffer.byteLength > 0 && !isSurrendered(buffer)),
  );
}
