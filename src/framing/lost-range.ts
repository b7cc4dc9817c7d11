import { ByteList } from "./bytes.ts";
import type { Fault } from "./frame-reader.ts";
import { MAX_DAMAGE_BYTES } from "./limits.ts";
import type { Damage } from "./types.ts";
import type { Window } from "./window.ts";

/** A damaged range whose end is still being looked for. */
export class LostRange {
  readonly offset: number;
  readonly #fault: Fault;
  readonly #bytes = new ByteList();
  #length = 0;

  /** Starts at `window.at`. */
  constructor(window: Window, fault: Fault) {
    this.offset = window.offset + window.at;
    this.#fault = fault;
  }

  /** Moves the window on to `position`, adding what it passes. */
  extend(window: Window, position: number): this {
    const kept = Math.min(position - window.at, MAX_DAMAGE_BYTES - this.#bytes.length);
    this.#bytes.append(window.data.subarray(window.at, window.at + kept));
    this.#length += position - window.at;
    window.at = position;
    return this;
  }

  toDamage(): Omit<Damage, "index"> {
    return { ...this.#fault, offset: this.offset, length: this.#length, bytes: this.#bytes.take() };
  }
}
