import { viewOf } from "../../bytes.ts";
import { sequenceLength } from "../../utf8.ts";
import type { Kernel } from "./kernel.ts";
import { equalBytes } from "./spans.ts";
import { allocateBits, BOOL, strict } from "./strict.ts";

/** What stands between two `%`. */
interface Segment {
  /** Bytes, and `ANY_CHARACTER` for each `_`. */
  readonly tokens: Int16Array;
  /** How many tokens come before the first `_`. */
  readonly literals: number;
  /** For Horspool's search: how far to move on, by the byte that lies under the last of those. */
  readonly skips: Int32Array;
  /** The most bytes that it can match. */
  readonly longest: number;
}

const ANY_CHARACTER = -1;
const MAX_CHARACTER_BYTES = 4;
const NO_MATCH = -1;

/** The pattern must not end in a lone escape character. */
export function like(pattern: string, escapeCharacter: string | null): Kernel {
  const parts = parse(pattern, escapeCharacter);
  const [first, last] = [parts[0], parts[parts.length - 1]];
  // The literal start and end are compared apart, and are all that most patterns have.
  const prefix = viewOf(Uint8Array.from(first.splice(0, countLiterals(first))));
  const suffix = viewOf(Uint8Array.from(last.splice(last.lastIndexOf(ANY_CHARACTER) + 1)));
  const segments = parts.length === 2 && first.length + last.length === 0 ? null : parts.map(segmentOf);
  return strict(BOOL, (call, { offsets, values }) => {
    const bits = allocateBits(call);
    const [text, view, ends] = [values as Uint8Array, viewOf(values as Uint8Array), offsets as Int32Array];
    const [prefixSize, suffixSize] = [prefix.byteLength, suffix.byteLength];
    for (let row = 0; row < call.length; row++) {
      const start = ends[row] + prefixSize;
      const end = ends[row + 1] - suffixSize;
      if (start > end || (prefixSize > 0 && !equalBytes(view, ends[row], prefix, 0, prefixSize))) continue;
      if (suffixSize > 0 && !equalBytes(view, end, suffix, 0, suffixSize)) continue;
      if (!segments || matches(segments, text, start, end)) bits[row >>> 3] |= 1 << (row & 7);
    }
    return { values: call.maskBits(bits) };
  });
}

/**
 * `%_` is read as `_%`, which means the same. So each segment that is searched for starts with the first byte of a
 * character, and cannot be found inside another.
 */
function parse(pattern: string, escapeCharacter: string | null): number[][] {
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
  return segments;
}

function countLiterals(tokens: readonly number[]): number {
  return tokens.includes(ANY_CHARACTER) ? tokens.indexOf(ANY_CHARACTER) : tokens.length;
}

function segmentOf(tokens: readonly number[]): Segment {
  const literals = countLiterals(tokens);
  const skips = new Int32Array(256).fill(literals);
  for (let at = 0; at < literals - 1; at++) skips[tokens[at]] = literals - 1 - at;
  const longest = tokens.reduce((sum, token) => sum + (token === ANY_CHARACTER ? MAX_CHARACTER_BYTES : 1), 0);
  return { tokens: Int16Array.from(tokens), literals, skips, longest };
}

/** The first match of a segment leaves the most for those after it, so nothing is ever tried again. */
function matches(segments: readonly Segment[], text: Uint8Array, start: number, end: number): boolean {
  const last = segments.length - 1;
  let at = segments[0].longest === 0 ? start : matchAt(segments[0].tokens, text, start, end);
  if (last === 0) return at === end;
  for (let index = 1; index < last && at !== NO_MATCH; index++) at = search(segments[index], text, at, end);
  const { tokens, longest } = segments[last];
  if (at === NO_MATCH || longest === 0) return at !== NO_MATCH;
  for (at = Math.max(at, end - longest); at < end; at++) if (matchAt(tokens, text, at, end) === end) return true;
  return false;
}

/** The end of the first match. */
function search({ tokens, literals, skips }: Segment, text: Uint8Array, start: number, end: number): number {
  const wanted = tokens[literals - 1];
  for (let at = start + literals - 1; at < end; at += skips[text[at]]) {
    if (text[at] !== wanted) continue;
    const after = matchAt(tokens, text, at + 1 - literals, end);
    if (after !== NO_MATCH) return after;
  }
  return NO_MATCH;
}

/** The end of the match that begins at `start`. */
function matchAt(tokens: Int16Array, text: Uint8Array, start: number, end: number): number {
  let at = start;
  for (let index = 0; index < tokens.length; index++) {
    if (at === end) return NO_MATCH;
    if (tokens[index] === text[at]) at++;
    else if (tokens[index] === ANY_CHARACTER) at += sequenceLength(text, at, end) || 1;
    else return NO_MATCH;
  }
  return at;
}
