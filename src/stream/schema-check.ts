import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import { frameSample } from "../framing/sample.ts";
import { modelOf } from "../schema/model.ts";
import type { Subject } from "./choose-framing.ts";
import { type Fit, fitOf, unknownShare } from "./fit.ts";
import { hintsFor, startOf } from "./hints.ts";
import type { CheckOptions, Counts, Input } from "./types.ts";

/** With the right type, real files had up to 22% unknown bytes, and 49% in one stretch of 64 KB. */
const REFUSED_SHARE = 0.9;
const WARNING_SHARE = 0.1;
/** Less than this is judged only when it is the whole input. */
const ENOUGH_BYTES = 1_000_000;
const PROBE_BYTES = 2 ** 14;

interface Tally {
  bytes: number;
  unknown: number;
}

/** Errors that already say what would fit. */
export const explained = new WeakSet<WirecolError>();

/** Tells from the share of unknown bytes that the message type is wrong, which would give a table of zeros. */
export class SchemaCheck {
  readonly #subject: Subject;
  readonly #allowUnknown: boolean;
  /** Of the inputs before the current one. */
  readonly #earlier: Tally = { bytes: 0, unknown: 0 };
  #input?: Input;
  #counted: Tally = { bytes: 0, unknown: 0 };
  /** The decoder counts only in the messages that it enters, and no invalid text; a walk of the sample sees all. */
  #sampled: Tally = { bytes: 0, unknown: 0 };
  /** The input with the most unknown bytes. */
  #worst?: { readonly input: Input; readonly unknown: number };

  constructor({ schema, message }: Decoder, { allowUnknown = false, confluent = false }: CheckOptions = {}) {
    this.#subject = { layout: modelOf(schema, message), confluent };
    this.#allowUnknown = allowUnknown;
  }

  /** Whether the input would be refused if it ended here. */
  get suspect(): boolean {
    return this.#refuses(this.#total());
  }

  add({ bytes, unknownBytes }: Counts, input: Input): void {
    if (bytes === 0) return;
    if (input !== this.#input) this.#start(input);
    this.#counted.bytes += bytes;
    this.#counted.unknown += unknownBytes;
    const current = this.#current();
    if (current.unknown > (this.#worst?.unknown ?? 0)) this.#worst = { input, unknown: current.unknown };
    for (const tally of [this.#sampled, current]) {
      if (tally.bytes >= ENOUGH_BYTES && this.#refuses(tally)) throw this.#refusal(tally, input);
    }
    if (this.#total().bytes >= ENOUGH_BYTES) this.#judge();
  }

  /** Judges the whole input. Returns a warning if much of it is unknown. */
  finish(): string | undefined {
    this.#judge();
    const total = this.#total();
    if (!this.#worst || total.unknown < WARNING_SHARE * total.bytes) return undefined;
    const advice = this.#allowUnknown
      ? ""
      : ` The schema may be out of date, or the type wrong.${this.#hints(this.#worst.input)}`;
    return this.#describe(total) + advice;
  }

  #start(input: Input): void {
    Object.assign(this.#earlier, this.#total());
    this.#input = input;
    this.#counted = { bytes: 0, unknown: 0 };
    this.#sampled = { bytes: 0, unknown: 0 };
    const { framing, sample } = input;
    if (framing === "text" || framing === "grpc") return;
    const { layout, confluent } = this.#subject;
    const measure = (length: number): Fit =>
      fitOf(frameSample(startOf(sample, length), framing, { confluent }), layout, confluent);
    if (unknownShare(measure(PROBE_BYTES)) < WARNING_SHARE) return;
    const { known, unknown } = measure(Infinity);
    this.#sampled = { bytes: known + unknown, unknown };
  }

  #current(): Tally {
    const bytes = Math.max(this.#counted.bytes, this.#sampled.bytes);
    return { bytes, unknown: Math.max(this.#counted.unknown, this.#sampled.unknown) };
  }

  #total(): Tally {
    const { bytes, unknown } = this.#current();
    return { bytes: this.#earlier.bytes + bytes, unknown: this.#earlier.unknown + unknown };
  }

  #refuses({ bytes, unknown }: Tally): boolean {
    return !this.#allowUnknown && bytes > 0 && unknown >= REFUSED_SHARE * bytes;
  }

  #judge(): void {
    if (this.#worst && this.suspect) throw this.#refusal(this.#total(), this.#worst.input);
  }

  #refusal(tally: Tally, input: Input): WirecolError {
    const advice = "If the schema is trimmed on purpose, use --allow-unknown.";
    const reason = `${this.#describe(tally)} That is probably the wrong message type.${this.#hints(input)} ${advice}`;
    const error = new WirecolError("data", reason, { file: input.file });
    explained.add(error);
    return error;
  }

  #describe({ bytes, unknown }: Tally): string {
    const percent = Math.floor((100 * unknown) / bytes);
    return `${percent}% of the bytes are unknown to ${this.#subject.layout.desc.typeName} or do not fit its fields.`;
  }

  #hints({ sample, framing }: Input): string {
    return hintsFor(sample, framing, this.#subject);
  }
}
