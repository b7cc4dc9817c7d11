import { ByteList } from "./bytes.ts";
import { MAX_DAMAGE_BYTES } from "./limits.ts";
import type { Damage, DamageCause } from "./types.ts";
import type { Window } from "./window.ts";

/** A damaged range whose end is still being looked for. */
export class LostRange {
  readonly offset: number;
  readonly #cause: DamageCause;
  readonly #bytes = new ByteList();
  /** The rest of a fixed window. Detection loses most of a sample in each wrong framing, so that is not copied. */
  readonly #view: Uint8Array | undefined;
  #length = 0;

  /** Starts at `window.at`. */
  constructor(window: Window, cause: DamageCause) {
    this.offset = window.offset + window.at;
    this.#cause = cause;
    this.#view = window.isFixed ? window.data.subarray(window.at, window.at + MAX_DAMAGE_BYTES) : undefined;
  }

  /** Moves the window on to `position`, adding what it passes. */
  extend(window: Window, position: number): this {
    const kept = Math.min(position - window.at, MAX_DAMAGE_BYTES - this.#bytes.length);
    if (!this.#view) this.#bytes.append(window.data.subarray(window.at, window.at + kept));
    this.#length += position - window.at;
    window.at = position;
    return this;
  }

  toDamage(): Omit<Damage, "index"> {
    const bytes = this.#view?.subarray(0, this.#length) ?? this.#bytes.take();
    return { offset: this.offset, length: this.#length, bytes, ...this.#cause };
  }
}
