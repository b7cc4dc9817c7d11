/** The messages of an IPC stream or file. Field numbers are those of Message.fbs and File.fbs. */
import { utf8Text } from "../../columns/text.ts";
import { Fault } from "../../formats/fault.ts";
import { uint32LE } from "../../framing/bytes.ts";
import { SourceStream } from "../../framing/source-stream.ts";
import { ByteCursor, CutOff, readAt, type Seekable } from "../byte-cursor.ts";
import { FlatTable } from "./flatbuffer.ts";

export const Header = { SCHEMA: 1, DICTIONARY: 2, RECORD_BATCH: 3 } as const;
export const CONTINUATION = 0xffffffff;
/** The magic and its padding. */
export const FILE_START_BYTES = 8;
const MAGIC = "ARROW1";
const FILE_END_BYTES = 4 + MAGIC.length;
export const MAX_METADATA_BYTES = 2 ** 26;
const [V4, BLOCK_BYTES] = [3, 24];

export interface Metadata {
  readonly kind: number;
  readonly header: FlatTable;
  readonly bodyLength: number;
  /** Whether unions have a validity buffer, as they did before Arrow 1.0. */
  readonly isOld: boolean;
}

/** Its body is next in `cursor`. */
export interface Message extends Metadata {
  readonly offset: number;
  readonly bytes: Uint8Array;
  readonly cursor: ByteCursor;
}

export function hasMagic(bytes: Uint8Array): boolean {
  return utf8Text(bytes.subarray(0, MAGIC.length)) === MAGIC;
}

export function readMetadata(bytes: Uint8Array): Metadata {
  const root = FlatTable.root(bytes);
  const [version, header, bodyLength] = [root.integer(0, 2), root.table(2), root.integer(3, 8)];
  if (!header || bodyLength < 0 || !Number.isSafeInteger(bodyLength)) throw new Fault("its metadata is malformed");
  if (version < V4) throw new Fault("it is in a format from before Arrow 0.8");
  return { kind: root.integer(1, 1), header, bodyLength, isOld: version === V4 };
}

/** The next message, or `null` at the marker that ends a stream. */
export async function readMessage(cursor: ByteCursor): Promise<Message | null> {
  const offset = cursor.position;
  let length = uint32LE(await cursor.take(4), 0);
  // Before Arrow 0.15 the length came first.
  if (length === CONTINUATION) length = uint32LE(await cursor.take(4), 0);
  if (length === 0) return null;
  if (length > MAX_METADATA_BYTES) throw new Fault(`its metadata claims ${length} bytes`);
  const bytes = await cursor.take(length);
  return { ...readMetadata(bytes), offset, bytes, cursor };
}

/** The rest of a stream, which may be the one inside a file. What is not read of a body is skipped. */
export async function* streamMessages(cursor: ByteCursor, isFile: boolean): AsyncGenerator<Message> {
  let count = 0;
  // A stream may end with no marker.
  while (isFile || !(await cursor.isAtEnd())) {
    const message = await readMessage(cursor);
    if (!message) return checkEnd(cursor, isFile, count);
    const end = cursor.position + message.bodyLength;
    if (message.kind === Header.RECORD_BATCH) count++;
    yield message;
    await cursor.skip(end - cursor.position);
  }
}

async function checkEnd(cursor: ByteCursor, isFile: boolean, batches: number): Promise<void> {
  if (!isFile) {
    if (await cursor.isAtEnd()) return;
    throw new Fault("other bytes follow the end of the stream");
  }
  const rest = await cursor.rest(MAX_METADATA_BYTES);
  const length = footerLength(rest.subarray(-FILE_END_BYTES));
  // Some writers pad the footer, or mark the end twice.
  const before = rest.length - FILE_END_BYTES - length;
  if (before < 0 || before >= 64) throw new Fault("the footer does not follow the last record batch");
  const listed = FlatTable.root(rest.subarray(before)).members(3, BLOCK_BYTES, 0).length;
  if (listed !== batches) throw new Fault(`the footer lists ${listed} record batches, and the file has ${batches}`);
}

function footerLength(end: Uint8Array): number {
  if (end.length < FILE_END_BYTES || !hasMagic(end.subarray(4))) throw new Fault("the file has no footer at its end");
  return uint32LE(end, 0);
}

export async function readFooter(file: Seekable): Promise<FlatTable> {
  if (file.size < FILE_START_BYTES + FILE_END_BYTES) throw new CutOff();
  const end = file.size - FILE_END_BYTES;
  const length = footerLength(await readAt(file, end, FILE_END_BYTES));
  if (length > MAX_METADATA_BYTES) throw new Fault(`its footer claims ${length} bytes`);
  return FlatTable.root(await readAt(file, end - length, length));
}

/** The messages that a footer lists: all dictionaries, and then the record batches. */
export async function* listedMessages(file: Seekable, footer: FlatTable): AsyncGenerator<Message> {
  const offsets = [2, 3].flatMap((slot) => footer.members(slot, BLOCK_BYTES, 0));
  if (new Set(offsets).size < offsets.length) throw new Fault("the footer lists a message twice");
  for (const offset of offsets) {
    if (offset < FILE_START_BYTES || offset >= file.size) throw new Fault("the footer points outside the file");
    const stream = new SourceStream(file.open(offset), {});
    try {
      const message = await readMessage(new ByteCursor(stream, offset, file.size - offset));
      if (!message) throw new Fault("the footer points to no message");
      yield message;
    } finally {
      await stream.close();
    }
  }
}
