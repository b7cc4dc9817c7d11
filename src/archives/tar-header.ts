/** The headers of POSIX's ustar and pax formats, and of GNU tar's. */
import { has } from "../compression/signatures.ts";
import { printable } from "./names.ts";

export const BLOCK_BYTES = 512;

/** Each field's offset and length. */
const NAME = [0, 100] as const;
const SIZE = [124, 12] as const;
const CHECKSUM = [148, 8] as const;
const LINK_NAME = [157, 100] as const;
const PREFIX = [345, 155] as const;
const TYPE_AT = 156;
const MAGIC_AT = 257;
const SPACE = 0x20;

type Field = readonly [at: number, length: number];

/** What extended headers say of the member after them. */
export interface Extensions {
  path?: string;
  linkPath?: string;
  size?: number;
  /** The true name of a sparse file, or `""` if `path` is. */
  sparseName?: string;
}

/** The checksum is the sum of the header's bytes, with its own counted as spaces. Some old writers summed signed bytes. */
export function hasChecksum(header: Uint8Array): boolean {
  let sum = 0;
  let high = 0;
  for (let at = 0; at < BLOCK_BYTES; at++) {
    sum += header[at];
    high += header[at] >> 7;
  }
  for (let at = CHECKSUM[0]; at < CHECKSUM[0] + CHECKSUM[1]; at++) sum += SPACE - header[at];
  const stored = numberAt(header, CHECKSUM);
  return stored === sum || (stored > 0 && stored === sum - 256 * high);
}

export function typeOf(header: Uint8Array): string {
  return String.fromCharCode(header[TYPE_AT]);
}

/** NaN if it is no size. */
export function sizeOf(header: Uint8Array): number {
  return numberAt(header, SIZE);
}

export function pathOf(header: Uint8Array): string {
  // GNU's own format has another magic, and times in place of the prefix.
  const hasPrefix = header[PREFIX[0]] !== 0 && has(header, MAGIC_AT, "ustar\0");
  return hasPrefix ? `${textAt(header, PREFIX)}/${textAt(header, NAME)}` : textAt(header, NAME);
}

export function linkPathOf(header: Uint8Array): string {
  return textAt(header, LINK_NAME);
}

export function textAt(data: Uint8Array, [at, length]: Field): string {
  let end = at;
  while (end < at + length && data[end] !== 0) end++;
  return printable(data.subarray(at, end));
}

/** Octal digits between spaces or zeros, or after a byte of 0x80, as GNU writes 8 GiB and more, binary. */
function numberAt(header: Uint8Array, [start, length]: Field): number {
  const end = start + length;
  let at = start;
  let value = 0;
  if (header[at] === 0x80) {
    while (++at < end) value = value * 256 + header[at];
    return Number.isSafeInteger(value) ? value : Number.NaN;
  }
  while (at < end && header[at] === SPACE) at++;
  while (at < end && header[at] >> 3 === 6) value = value * 8 + (header[at++] & 7);
  return at === end || header[at] === 0 || header[at] === SPACE ? value : Number.NaN;
}

/** Reads records such as `"12 path=a/b\n"`, whose number is their own length. Says whether they are well formed. */
export function readPaxRecords(data: Uint8Array, into: Extensions): boolean {
  for (let start = 0, length = 0; start < data.length && data[start] !== 0; start += length) {
    let at = start;
    for (length = 0; data[at] >= 0x30 && data[at] <= 0x39; at++) length = length * 10 + data[at] - 0x30;
    const end = start + length - 1;
    const equals = data.indexOf(0x3d, at);
    if (data[at] !== SPACE || data[end] !== 0x0a || equals < 0 || equals > end) return false;
    const value = (): string => printable(data.subarray(equals + 1, end));
    if (has(data, at, " path=")) into.path = value() || undefined;
    else if (has(data, at, " linkpath=")) into.linkPath = value();
    else if (has(data, at, " GNU.sparse.name=")) into.sparseName = value();
    else if (has(data, at, " GNU.sparse.")) into.sparseName ??= "";
    else if (has(data, at, " size=")) {
      if (!/^\d{1,15}$/.test(value())) return false;
      into.size = Number(value());
    }
  }
  return true;
}
