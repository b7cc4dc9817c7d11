import type { MessagePort } from "node:worker_threads";
import type { Compression } from "../../compression/names.ts";
import type { Block } from "../../framing/types.ts";
import type { RemoteDecoder, Result, StageSpec } from "../../pipeline/stage.ts";

/** A stage is for the last decoder, and a decoder with no descriptor set is for the last schema. */
export type Request =
  | { readonly decoder: Omit<RemoteDecoder, "descriptorSet">; readonly descriptorSet: Uint8Array | undefined }
  | { readonly stage: StageSpec }
  | { readonly blocks: readonly Block[] };

/** `ready` answers a stage. A task gets any number of results, then `done`. */
export type Reply = { readonly kind: "ready" | "done" } | { readonly kind: "result"; readonly result: Result };

/** For the decompression thread, which gets the stored bytes through the port and sends their content back. */
export interface CompressedInput {
  readonly compression: Compression;
  readonly port: MessagePort;
}

/** A thread pauses while this many bytes of its results wait for their turn, which bounds memory. */
export const MAX_WAITING_BYTES = 16 * 2 ** 20;
