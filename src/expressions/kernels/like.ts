import { sequenceLength } from "../../utf8.ts";
import type { Kernel } from "./kernel.ts";
import { allocateBits, BOOL, strict } from "./strict.ts";

/** What stands between two `%`: bytes, and `ANY_CHARACTER` for each `_`. */
type Segment = Int16Array;

const ANY_CHARACTER = -1;
const MAX_CHARACTER_BYTES = 4;
const NO_MATCH = -1;

/** The pattern must not end in a lone escape character. */
export function like(pattern: string, escapeCharacter: string | null): Kernel {
  const segments = parse(pattern, escapeCharacter);
  const last = segments[segments.length - 1];
  const lastBytes = last.reduce((sum, token) => sum + (token === ANY_CHARACTER ? MAX_CHARACTER_BYTES : 1), 0);
  return strict(BOOL, (call, { offsets, values }) => {
    const bits = allocateBits(call);
    const [text, ends] = [values as Uint8Array, offsets as Int32Array];
    for (let row = 0; row < call.length; row++) {
      bits[row >>> 3] |= +matches(segments, lastBytes, text, ends[row], ends[row + 1]) << (row & 7);
    }
    return { values: call.maskBits(bits) };
  });
}

/**
 * `%_` is read as `_%`, which means the same. So each segment that is searched for starts with the first byte of a
 * character, and cannot be found inside another.
 */
function parse(pattern: string, escapeCharacter: string | null): Segment[] {
  const encoder = new TextEncoder();
  const segments: number[][] = [[]];
  let isEscaped = false;
  for (const character of pattern) {
    const current = segments[segments.length - 1];
    const followsPercent = segments.length > 1 && current.length === 0;
    if (!isEscaped && character === escapeCharacter) {
      isEscaped = true;
      continue;
    }
    if (isEscaped || (character !== "%" && character !== "_")) current.push(...encoder.encode(character));
    else if (character === "_") segments[segments.length - (followsPercent ? 2 : 1)].push(ANY_CHARACTER);
    else if (!followsPercent) segments.push([]);
    isEscaped = false;
  }
  return segments.map((segment) => Int16Array.from(segment));
}

/** The first match of a segment leaves the most for those after it, so nothing is ever tried again. */
function matches(segments: Segment[], lastBytes: number, text: Uint8Array, start: number, end: number): boolean {
  const last = segments.length - 1;
  let at = matchAt(segments[0], text, start, end);
  if (last === 0) return at === end;
  for (let index = 1; index < last && at !== NO_MATCH; index++) at = search(segments[index], text, at, end);
  if (at === NO_MATCH) return false;
  const suffix = segments[last];
  for (at = Math.max(at, end - lastBytes); at <= end - suffix.length; at++) {
    if (matchAt(suffix, text, at, end) === end) return true;
  }
  return false;
}

/** The end of the first match. */
function search(segment: Segment, text: Uint8Array, start: number, end: number): number {
  const first = segment[0];
  for (let at = start, stop = end - segment.length; at <= stop; at++) {
    if (text[at] !== first) continue;
    const after = matchAt(segment, text, at, end);
    if (after !== NO_MATCH) return after;
  }
  return NO_MATCH;
}

/** The end of the match that begins at `start`. */
function matchAt(segment: Segment, text: Uint8Array, start: number, end: number): number {
  let at = start;
  for (let index = 0; index < segment.length; index++) {
    if (at === end) return NO_MATCH;
    if (segment[index] === text[at]) at++;
    else if (segment[index] === ANY_CHARACTER) at += sequenceLength(text, at, end) || 1;
    else return NO_MATCH;
  }
  return at;
}
