import { MAX_RECORD_BYTES } from "../limits.ts";
import { type BlockBuilder, DONE, type Framer } from "./block-builder.ts";
import { LostRange } from "./lost-range.ts";
import type { BlockOptions, DamageCause, PartialRecord } from "./types.ts";
import type { Window } from "./window.ts";

const TOO_LONG: DamageCause = {
  kind: "limit",
  reason: `The message is longer than the limit of ${MAX_RECORD_BYTES} bytes.`,
};

/** Frames the whole input as one record. */
export class WholeFramer implements Framer {
  readonly #size: number;
  readonly #skipping: boolean;
  #lost: LostRange | null = null;

  constructor({ onError }: BlockOptions, size: number = 0) {
    this.#size = size;
    this.#skipping = onError === "skip";
  }

  scan(window: Window, block: BlockBuilder): number {
    const { end, offset, ended } = window;
    if ((offset > 0 && !this.#lost) || block.rangeStart > 0 || block.rangeEnd <= 0) return DONE;
    const length = Math.max(end, this.#size);
    if (length > MAX_RECORD_BYTES) this.#lost ??= new LostRange(window, TOO_LONG);
    if (this.#lost) {
      this.#lost.extend(window, end);
      if (this.#skipping && !ended) return 1;
      block.addDamage(this.#lost.toDamage(), end);
    } else if (ended) {
      block.add(0, 0, end, 0);
      window.at = end;
    } else return length + 1;
    return DONE;
  }

  partial({ data, end }: Window): PartialRecord {
    return { data: data.subarray(0, end), length: Infinity };
  }
}
