import { ConfluentHeader } from "../framing/confluent.ts";
import { FieldHeader, INCOMPLETE } from "../framing/field-header.ts";
import { frameSample } from "../framing/sample.ts";
import type { Framing, Sample } from "../framing/types.ts";
import { MAX_DEPTH } from "../limits.ts";
import { WireType } from "../wire/cursor.ts";
import { findMalformed } from "./fault.ts";
import { PayloadEvidence } from "./value-evidence.ts";
import { startOf } from "./value-text.ts";

/** Those that are least likely to fit by chance come first, and win ties. */
const CANDIDATES = ["tfrecord", "hex", "base64", "grpc", "u32be", "u32le", "delimited", "message"] as const;

export interface Wrapping {
  readonly framing: Framing;
  readonly confluent: boolean;
}

interface Fit extends Wrapping {
  /** Whether nothing in the sample speaks against it. */
  readonly clean: boolean;
  /** How many whole records parsed, and how many bytes of fields. */
  readonly records: number;
  readonly bytes: number;
}

const header = new ConfluentHeader();
const field = new FieldHeader();

/** The framing under which the start of an input reads best as messages, of any type; null if none does at all. */
export function guessFraming(sample: Sample, given: Partial<Wrapping> = {}): Wrapping | null {
  if (sample.data.length === 0) return { framing: given.framing ?? "delimited", confluent: given.confluent ?? false };
  const fits = (given.framing ? [given.framing] : CANDIDATES).flatMap((framing) =>
    (given.confluent ? [true] : [false, true]).map((confluent) => fitOf(sample, { framing, confluent })),
  );
  const clean = fits.filter((fit) => fit.clean);
  // A length that runs past the sample proves little: the tag and length of a field read as one too.
  const best = clean.find(({ records }) => records > 0) ?? clean.findLast(({ bytes }) => bytes > 0);
  const longest = fits.reduce((most, fit) => (fit.bytes > most.bytes ? fit : most));
  if (best && best.bytes >= longest.bytes / 2) return best;
  if (given.framing) return longest;
  if (isText(sample.data)) return longest.framing === "hex" || longest.framing === "base64" ? longest : TEXT;
  return longest.bytes > Math.min(sample.data.length / 4, 256) ? longest : (clean[0] ?? null);
}

const TEXT: Wrapping = { framing: "text", confluent: false };

function isText(data: Uint8Array): boolean {
  const evidence = new PayloadEvidence();
  const start = startOf(data, 4096);
  evidence.add(start, 0, start.length, false);
  return evidence.utf8 && evidence.controls <= 1;
}

function fitOf(sample: Sample, wrapping: Wrapping): Fit {
  const { framing, confluent } = wrapping;
  const { records, damage, partial } = frameSample(sample, framing, { confluent });
  const { data, starts, ends } = records;
  const fit = { ...wrapping, clean: damage.length === 0, records: 0, bytes: 0 };
  const weigh = (bytes: Uint8Array, from: number, end: number, whole: boolean): void => {
    const start = confluent && from < end ? header.read(bytes, from, end) : from;
    if (start < 0) fit.clean &&= !whole && start === INCOMPLETE;
    else if (findMalformed(bytes, start, end) < 0) {
      fit.bytes += end - start;
      if (whole && end > from) fit.records++;
    } else {
      const prefix = weighPrefix(bytes, start, end, 0);
      fit.clean &&= !whole && prefix.cut;
      // Some of any bytes parse, so a bad record counts only where it is all there is.
      if (!whole || framing === "message") fit.bytes += prefix.bytes;
    }
  };
  for (let index = 0; index < starts.length; index++) weigh(data, starts[index], ends[index], true);
  // A file that was cut off is judged as a sample of the whole would be.
  const cutOff = sample.complete && damage.length > 0;
  const rest = cutOff ? frameSample({ ...sample, complete: false }, framing, { confluent }).partial : partial;
  if (rest) weigh(rest, 0, rest.length, false);
  // Nothing but its checksums makes a TFRecord, whatever the payloads are.
  if (framing === "tfrecord" && !confluent && (starts.length > 0 || rest)) fit.bytes = sample.data.length;
  return fit;
}

/** How many bytes of a message's start are fields, also inside the one that is cut off, and whether a cut ends them. */
function weighPrefix(data: Uint8Array, start: number, end: number, depth: number): { bytes: number; cut: boolean } {
  const stop = findMalformed(data, start, end);
  if (stop < 0) return { bytes: end - start, cut: true };
  const next = field.read(data, stop, end);
  const { wireType, start: payload } = field;
  const isOpen = next > end ? wireType === WireType.DELIMITED : next > 0 && wireType === WireType.START_GROUP;
  const inside = isOpen && depth < MAX_DEPTH ? payload - stop + weighPrefix(data, payload, end, depth + 1).bytes : 0;
  return { bytes: stop - start + inside, cut: isOpen || next === INCOMPLETE || next > end };
}
