import { WirecolError } from "../errors.ts";
import { uint16LE, uint32LE, uint64LE } from "../framing/bytes.ts";
import { SourceStream } from "../framing/source-stream.ts";
import { Cursor, drain } from "./cursor.ts";
import type { Archive, ArchiveInput, Member } from "./types.ts";
import { ZipContents } from "./zip-content.ts";
import {
  END_BYTES,
  IN_DIRECTORY,
  LOCATOR_BYTES,
  readEntry,
  SIGNATURE,
  signatureOf,
  type ZipEntry,
} from "./zip-entry.ts";
import { ZipStream } from "./zip-stream.ts";

const END64_BYTES = 56;
/** The end record may have a comment after it, and zip64's two records before it. */
const TAIL_BYTES = END64_BYTES + LOCATOR_BYTES + END_BYTES + 0xffff;
/** Less than for a stream, since a seek drops what has been read ahead. */
const BUFFER_BYTES = 2 ** 18;

type ZipInput = ArchiveInput & Required<Pick<ArchiveInput, "file">>;

interface Directory {
  readonly start: number;
  readonly end: number;
  readonly count: number;
}

/** A file is read by its directory. A stream is read from its start, and so is a file that has lost its end. */
export async function openZip(input: ArchiveInput): Promise<Archive> {
  const directory = input.file && (await findDirectory(input as ZipInput));
  return directory ? new ZipFile(input as ZipInput, directory) : new ZipStream(input);
}

function cursorAt({ file, bytes, signal }: ZipInput, offset: number): Cursor {
  return new Cursor(new SourceStream(file.open(offset), { file: bytes.file, signal }), "zip", offset, BUFFER_BYTES);
}

async function findDirectory(input: ZipInput): Promise<Directory | undefined> {
  const length = Math.min(TAIL_BYTES, input.file.size);
  const offset = input.file.size - length;
  const cursor = cursorAt(input, offset);
  await cursor.need(length, IN_DIRECTORY).finally(() => cursor.close());
  const tail = cursor.take(length);
  for (let at = length - END_BYTES; at >= 0; at--) {
    if (uint32LE(tail, at) !== SIGNATURE.end || at + END_BYTES + uint16LE(tail, at + 20) !== length) continue;
    const at64 = uint32LE(tail, at - LOCATOR_BYTES) === SIGNATURE.locator64 ? uint64LE(tail, at - 12) - offset : -1;
    const isZip64 = uint32LE(tail, at64) === SIGNATURE.end64;
    const [count, size, start] = isZip64
      ? [32, 40, 48].map((field) => uint64LE(tail, at64 + field))
      : [uint16LE(tail, at + 10), uint32LE(tail, at + 12), uint32LE(tail, at + 16)];
    if (start + size === offset + (isZip64 ? at64 : at)) return { start, end: start + size, count };
  }
  return undefined;
}

/** Reads the directory an entry at a time, so that memory does not grow with it. */
class ZipFile implements Archive {
  position = 0;
  overheadBytes = 0;
  readonly #input: ZipInput;
  readonly #directory: Directory;
  readonly #entries: Cursor;
  readonly #contents: ZipContents;
  #cursor: Cursor;
  /** The stored bytes of the last member, once they are being read. */
  #stored: AsyncGenerator<Uint8Array> | undefined;
  #count = 0;
  #memberBytes = 0;

  constructor(input: ZipInput, directory: Directory) {
    [this.#input, this.#directory, this.#contents] = [input, directory, new ZipContents(input)];
    this.#entries = cursorAt(input, directory.start);
    this.#cursor = new Cursor(input.bytes, "zip", 0, BUFFER_BYTES);
  }

  async next(): Promise<Member | undefined> {
    await this.leave();
    const entries = this.#entries;
    const { start, end, count } = this.#directory;
    while (entries.position < end) {
      if ((await signatureOf(entries, IN_DIRECTORY)) !== SIGNATURE.central)
        throw entries.damaged("an entry of its directory has no signature");
      const entry = await readEntry(entries, "central");
      this.#count++;
      if (entry.isFolder) continue;
      // Entries that share their bytes would give the same rows again, without bound.
      if (this.#memberBytes + entry.storedBytes > start || entry.offset + entry.storedBytes > start)
        throw entries.damaged(`${entry.path} overlaps another part of it`);
      this.#memberBytes += entry.storedBytes;
      this.position = this.#memberBytes;
      const stored = this.#readStored(entry);
      const next = (): Promise<IteratorResult<Uint8Array>> => {
        this.#stored ??= stored;
        return stored.next();
      };
      return this.#contents.member(entry, { next });
    }
    // Writers that know no zip64 let the count wrap round.
    if (entries.position > end || (this.#count - count) % 2 ** 16 !== 0)
      throw entries.damaged(`its directory does not have its stated ${count} entries`, start);
    this.position = this.#input.file.size;
    this.overheadBytes = this.position - this.#memberBytes;
    return undefined;
  }

  async leave(): Promise<void> {
    if (this.#stored) await drain(this.#stored);
    this.#stored = undefined;
  }

  async close(): Promise<void> {
    await this.#entries.close();
    await this.#cursor.close();
  }

  async *#readStored({ path, offset, storedBytes }: ZipEntry): AsyncGenerator<Uint8Array> {
    const ahead = offset - this.#cursor.position;
    if (ahead >= 0 && ahead <= this.#cursor.available) this.#cursor.at += ahead;
    else {
      await this.#cursor.close();
      this.#cursor = cursorAt(this.#input, offset);
    }
    const cursor = this.#cursor;
    const local = (await signatureOf(cursor, "in a header")) === SIGNATURE.local && (await readEntry(cursor, "local"));
    if (!local || local.path !== path) throw new WirecolError("data", "The member's header is damaged.");
    yield* cursor.chunks(storedBytes, `in ${path}`);
  }
}
