import { MAX_RECORD_BYTES } from "../limits.ts";
import { type BlockBuilder, DONE, type Framer, readsElements } from "./block-builder.ts";
import { LengthFramer } from "./length-framer.ts";
import { isLines } from "./line-codecs.ts";
import { LineFramer } from "./line-framer.ts";
import type { BlockOptions, Framing } from "./types.ts";
import type { Window } from "./window.ts";

/** `size` is the input's, where it is known. */
export function createFramer(framing: Framing, options: BlockOptions, size?: number): Framer {
  if (readsElements(framing, options)) return new LengthFramer("elements", options);
  if (framing === "message" || framing === "text") return new WholeFramer(size);
  return isLines(framing) ? new LineFramer(options) : new LengthFramer(framing, options);
}

/** Frames the whole input as one record. */
class WholeFramer implements Framer {
  readonly #size: number;

  constructor(size: number = 0) {
    this.#size = size;
  }

  scan(window: Window, block: BlockBuilder): number {
    const { end, offset } = window;
    if (offset > 0 || block.rangeStart > 0 || block.rangeEnd <= 0) return DONE;
    const length = Math.max(end, this.#size);
    if (length > MAX_RECORD_BYTES) {
      const reason = `The message is longer than the limit of ${MAX_RECORD_BYTES} bytes. With --rows, it is read an element at a time.`;
      block.addDamage({ kind: "limit", reason, offset, length, bytes: new Uint8Array(0) }, 0);
    } else if (window.ended) {
      block.add(0, 0, end);
      window.at = end;
    } else return length + 1;
    return DONE;
  }

  partial({ data, end }: Window): Uint8Array {
    return data.subarray(0, end);
  }
}
