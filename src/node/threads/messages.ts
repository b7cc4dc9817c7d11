import { type ErrorKind, type ErrorPlace, WirecolError } from "../../errors.ts";
import type { Block } from "../../framing/types.ts";
import type { Result, Stage } from "../read/stage.ts";

/** What a worker needs in order to compile the same decoder and run the same stage as the main thread. */
export interface Work {
  readonly descriptorSet: Uint8Array;
  readonly message: string;
  readonly fields?: readonly string[];
  readonly rows?: string;
  readonly stage: Stage;
}

export type Request = { readonly work: Work } | { readonly blocks: readonly Block[] };

/** `ready` answers a work. A task gets any number of results, then `done` or `failure`. */
export type Reply =
  | { readonly kind: "ready" | "done" }
  | { readonly kind: "result"; readonly result: Result }
  | { readonly kind: "failure"; readonly failure: Failure };

/** An error as plain data: cloning one would drop its class and its place. */
export type Failure =
  { readonly kind: ErrorKind; readonly reason: string; readonly place: ErrorPlace } | { error: unknown };

/** A thread pauses while this many bytes of its results wait for their turn, which bounds memory. */
export const MAX_WAITING_BYTES = 16 * 2 ** 20;

export function toFailure(error: unknown): Failure {
  return error instanceof WirecolError ? { kind: error.kind, reason: error.reason, place: error.place } : { error };
}

export function fromFailure(failure: Failure): unknown {
  return "error" in failure ? failure.error : new WirecolError(failure.kind, failure.reason, failure.place);
}
