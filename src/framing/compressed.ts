/** Finds the records that were each compressed by themselves. expand.ts decompresses them. */
import { type Compression, signatureAt } from "../compression/codecs.ts";
import { MAX_SIGNATURE_BYTES } from "../compression/signatures.ts";
import { firstByteOf, isLines, LineDecoder, type LineFraming } from "./line-codecs.ts";
import type { Framing } from "./names.ts";
import type { Block } from "./types.ts";

export const GRPC_HEADER_BYTES = 5;
/** AWS Glue's header is a version, a byte that says whether zlib follows, and a UUID. */
export const GLUE = { version: 3, plain: 0, zlib: 5, headerBytes: 18 };

/** Every record is tested, so two bytes must rule out nearly all. By first byte, the second one of a signature. */
const SECOND_BYTES = new Int16Array(256).fill(-1);
for (const pair of [0x1f8b, 0x28b5, 0x425a, 0xfd37, 0x0422, 0x0221, 0xff06, 0x8253])
  SECOND_BYTES[pair >> 8] = pair & 0xff;
/** zlib with its usual window. The smaller ones start as many messages do. */
const ZLIB_FIRST_BYTE = 0x78;
const MAY_START = Uint8Array.from(SECOND_BYTES, (second, first) => Number(second >= 0 || first === ZLIB_FIRST_BYTE));
/** No spelling takes more, as in `0x1f, `. */
const CHARACTERS_PER_BYTE = 8;

function mayBeSignature(data: Uint8Array, at: number): boolean {
  const first = data[at];
  return SECOND_BYTES[first] === data[at + 1] || (first === ZLIB_FIRST_BYTE && (first * 256 + data[at + 1]) % 31 === 0);
}

/** Where a record's compressed part would start. Glue compresses the index of the message along with the message. */
export function packedStart(data: Uint8Array, start: number, skipBytes: number): number {
  const isGlue = skipBytes > GLUE.headerBytes && data[start] === GLUE.version && data[start + 1] === GLUE.zlib;
  return start + (isGlue ? GLUE.headerBytes : skipBytes);
}

/** Whether the gRPC frame of the record at `start` says that it is compressed. */
export function isFlagged(framing: Framing, data: Uint8Array, start: number): boolean {
  return (framing === "grpc" || framing === "grpc-web-text") && data[start - GRPC_HEADER_BYTES] === 1;
}

/** The compression whose signature a record has after its header. A message can start like that too. */
export function compressionOf(data: Uint8Array, start: number, end: number, skipBytes: number): Compression | null {
  const at = packedStart(data, start, skipBytes);
  return at + 1 < end && mayBeSignature(data, at) ? signatureAt(data, at, end) : null;
}

/** What the records of a block seem to be compressed with; `undefined` if there is nothing to expand. */
export function findCompressions(block: Block, { flaggedOnly = false } = {}): Compression[] | undefined {
  const { framing, records, skipBytes = 0 } = block;
  const { data, starts, ends } = records;
  // Whatever compresses a whole input has been undone.
  if (block.elements || framing === "text" || (framing === "message" && skipBytes === 0)) return undefined;
  const found = new Set<Compression | null>();
  if (framing === "grpc" || framing === "grpc-web-text") {
    for (let index = 0; index < starts.length; index++)
      if (isFlagged(framing, data, starts[index])) found.add(signatureAt(data, starts[index], ends[index]));
  }
  if (!flaggedOnly && isLines(framing)) addFromLines(found, block, framing);
  else if (!flaggedOnly) addFromRecords(found, block);
  return found.size > 0 ? [...found].filter((compression) => compression !== null) : undefined;
}

function addFromRecords(found: Set<Compression | null>, { records, skipBytes = 0 }: Block): void {
  const { data, starts, ends } = records;
  for (let index = 0; index < starts.length; index++) {
    if (skipBytes === 0) index = nextCandidate(data, starts, index);
    const compression = index < starts.length && compressionOf(data, starts[index], ends[index], skipBytes);
    if (compression) found.add(compression);
  }
}

/** The hot loop, which all plain records pass through. */
function nextCandidate(data: Uint8Array, starts: Int32Array, from: number): number {
  const mayStart = MAY_START;
  let index = from;
  for (; index < starts.length; index++) {
    const start = starts[index];
    if (start < data.length && mayStart[data[start]] !== 0) break;
  }
  return index;
}

/** Decoding lines is left to other threads, so this decodes only their first bytes. */
function addFromLines(found: Set<Compression | null>, { records, skipBytes = 0 }: Block, framing: LineFraming): void {
  const { data, starts, ends } = records;
  const [few, enough] = [2, MAX_SIGNATURE_BYTES].map((bytes) => CHARACTERS_PER_BYTE * (skipBytes + bytes));
  const decoder = new LineDecoder(framing, Math.min(enough, data.length));
  const decodeStart = (index: number, length: number): boolean => {
    decoder.length = 0;
    return decoder.decode(data, starts[index], Math.min(ends[index], starts[index] + length), true);
  };
  const { output } = decoder;
  for (let index = 0; index < starts.length; index++) {
    const first = skipBytes === 0 ? firstByteOf(framing, data, starts[index]) : -1;
    if (first >= 0 && MAY_START[first] === 0) continue;
    if (!decodeStart(index, few) || !mayBeSignature(output, packedStart(output, 0, skipBytes))) continue;
    const compression = decodeStart(index, enough) && compressionOf(output, 0, decoder.length, skipBytes);
    if (compression) found.add(compression);
  }
}
