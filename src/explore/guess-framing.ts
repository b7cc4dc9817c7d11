import { signatureAt } from "../compression/codecs.ts";
import { ConfluentHeader } from "../framing/confluent.ts";
import { frameSample } from "../framing/sample.ts";
import type { Framing, Sample } from "../framing/types.ts";
import { MAX_DEPTH } from "../limits.ts";
import { checkStructure, Verdict, Walk } from "../schema/walk.ts";
import { FieldCursor, WireType } from "../wire/cursor.ts";
import { FieldHeader, INCOMPLETE } from "../wire/field-header.ts";
import { PayloadEvidence } from "./value-evidence.ts";
import { startOf } from "./value-text.ts";

/** Those that are least likely to fit by chance come first, and win ties. */
const CANDIDATES = ["tfrecord", "hex", "base64", "grpc", "u32be", "u32le", "delimited", "message"] as const;

/** Those in which records can be found again after a damaged frame. */
const RESUMABLE = ["tfrecord", "grpc", "u32be", "u32le", "delimited"] as const;

export interface Wrapping {
  readonly framing: Framing;
  readonly confluent: boolean;
  /** Whether no whole record was seen, so that a longer sample might say otherwise. */
  readonly unproven?: boolean;
}

const TEXT: Wrapping = { framing: "text", confluent: false };
/** A length that is taken for a tag gives a larger field number than people choose. */
const LARGEST_LIKELY_NUMBER = 18_999;

const header = new ConfluentHeader();
const walk = new Walk();
const field = new FieldHeader();
const cursor = new FieldCursor(new Uint8Array());

/** The framing under which the start of an input reads best as messages, of any type; null if none does at all. */
export function guessFraming(sample: Sample, given: Partial<Wrapping> = {}): Wrapping | null {
  if (sample.data.length === 0) return { framing: given.framing ?? "delimited", confluent: given.confluent ?? false };
  const isTextual = isText(sample.data);
  const candidates = CANDIDATES.filter((framing) => isTextual || (framing !== "hex" && framing !== "base64"));
  const fits = (given.framing ? [given.framing] : candidates).flatMap((framing) =>
    (given.confluent ? [true] : [false, true]).map((confluent) => new Fit(sample, { framing, confluent })),
  );
  const longest = fits.reduce((most, fit) => (fit.weight > most.weight ? fit : most));
  const [best] = fits
    .filter(({ clean, bytes, weight }) => clean && bytes > 0 && weight >= longest.weight / 2)
    .sort(byLikelihood);
  if (given.framing || (best?.records > 0 && best.oddities === 0)) return best ?? longest;
  const [lines] = [best, longest].filter((fit) => fit?.framing === "hex" || fit?.framing === "base64");
  if (isTextual) return lines ?? TEXT;
  return (
    best ?? guessDamaged(sample, longest) ?? fits.find(({ clean, framing }) => clean && framing === "delimited") ?? null
  );
}

/** The framing of an input that none reads to the end. `longest` is the one that got furthest. */
function guessDamaged(sample: Sample, longest: Fit): Wrapping | undefined {
  const { length } = sample.data;
  if (longest.weight > length / 2) return longest;
  const resumed = RESUMABLE.map((framing) => new Fit(sample, { framing, confluent: longest.confluent }, "skip")).find(
    ({ records, weight }) => records > 2 && weight > length / 2,
  );
  if (resumed || longest.unproven) return resumed;
  return longest.weight > Math.min(length / 4, longest.oddities === 0 ? 32 : 256) ? longest : undefined;
}

function byLikelihood(a: Fit, b: Fit): number {
  const order = (measure: (fit: Fit) => number | boolean): number => Number(measure(a)) - Number(measure(b));
  // One or two records can be luck. The reading that then meets fewer tags is the one that stayed in step.
  const few = Math.max(a.records, b.records) < 3;
  return (
    order(({ oddities }) => oddities) ||
    order(({ unproven }) => unproven) ||
    order(({ confluent }) => confluent) ||
    (few ? order(({ tags }) => tags.size) : 0)
  );
}

function isText(data: Uint8Array): boolean {
  const evidence = new PayloadEvidence();
  const start = startOf(data, 4096);
  evidence.add(start, 0, start.length, false);
  return evidence.utf8 && evidence.controls <= 1;
}

/** How a sample reads under one framing. */
class Fit implements Wrapping {
  readonly framing: Framing;
  readonly confluent: boolean;
  /** Whether nothing in the sample is malformed. */
  clean: boolean;
  /** How many whole records parsed, and how many bytes of fields. */
  records = 0;
  bytes = 0;
  /** The top-level tags. A wrong framing can stay in step by luck, but not without meeting strange ones. */
  readonly tags = new Set<number>();

  constructor(sample: Sample, { framing, confluent }: Wrapping, onError?: "skip") {
    this.framing = framing;
    this.confluent = confluent;
    const { records, damage, partial } = frameSample(sample, framing, { confluent, onError });
    const { data, starts, ends } = records;
    this.clean = damage.length === 0;
    for (let index = 0; index < starts.length; index++) this.#add(data, starts[index], ends[index], true);
    // A file that was cut off is judged as a sample of the whole would be.
    const cutOff = sample.complete && damage.length > 0 && !onError;
    const rest = cutOff ? frameSample({ ...sample, complete: false }, framing, { confluent }).partial : partial;
    if (rest) this.#add(rest, 0, rest.length, false);
    // Its checksums make a TFRecord, whatever the payloads are.
    if (framing === "tfrecord" && !confluent && (starts.length > 0 || rest)) this.bytes = sample.data.length;
  }

  /** Tags with an unlikely number, or with a number that also has another wire type. */
  get oddities(): number {
    const numbers = new Set(Array.from(this.tags, (tag) => tag >>> 3));
    return this.tags.size - [...numbers].filter((number) => number <= LARGEST_LIKELY_NUMBER).length;
  }

  /** A length that runs past the sample proves little: the tag and length of a field read as one too. */
  get unproven(): boolean {
    return this.records === 0 && this.framing !== "message";
  }

  get weight(): number {
    return this.bytes / (1 + this.oddities / 2);
  }

  #add(data: Uint8Array, from: number, end: number, whole: boolean): void {
    const start = this.confluent && from < end ? header.read(data, from, end) : from;
    if (start < 0) {
      this.clean &&= !whole && start === INCOMPLETE;
      return;
    }
    const isCompressed = this.framing === "grpc" && signatureAt(data, start, end) !== null;
    if (isCompressed || checkStructure(data, start, end) === Verdict.SOUND) {
      this.bytes += end - start;
      if (whole && end > from) this.records++;
    } else {
      const prefix = weighPrefix(data, start, end, 0);
      this.clean &&= !whole && prefix.cut;
      // Some of any bytes parse, so a bad record counts only where it is all there is.
      if (whole && this.framing !== "message") return;
      this.bytes += prefix.bytes;
    }
    if (!isCompressed) for (const { id, wireType } of cursor.reset(data, start, end)) this.tags.add(id * 8 + wireType);
  }
}

/** How many bytes of a message's start are fields, also inside the one that is cut off, and whether a cut ends them. */
function weighPrefix(data: Uint8Array, start: number, end: number, depth: number): { bytes: number; cut: boolean } {
  if (walk.run(null, data, start, end) === Verdict.SOUND) return { bytes: end - start, cut: true };
  const stop = walk.faultOffset;
  const next = field.read(data, stop, end);
  const { wireType, start: payload } = field;
  const isOpen = next > end ? wireType === WireType.DELIMITED : next > 0 && wireType === WireType.START_GROUP;
  const inside = isOpen && depth < MAX_DEPTH ? payload - stop + weighPrefix(data, payload, end, depth + 1).bytes : 0;
  return { bytes: stop - start + inside, cut: isOpen || next === INCOMPLETE || next > end };
}
