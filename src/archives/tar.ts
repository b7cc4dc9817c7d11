import { NO_BYTES } from "../framing/bytes.ts";
import { BUFFER_BYTES, Cursor, drain } from "./cursor.ts";
import { memberPath } from "./names.ts";
import {
  BLOCK_BYTES,
  type Extensions,
  hasChecksum,
  linkPathOf,
  pathOf,
  readPaxRecords,
  sizeOf,
  textAt,
  typeOf,
} from "./tar-header.ts";
import type { Archive, ArchiveInput, Member } from "./types.ts";

/** An extended header is held whole. Only the map of a very sparse file comes near this. */
const MAX_EXTENSION_BYTES = 2 ** 24;
/** Where a GNU sparse header, and each further block of its map, says that another block follows. */
const MAP_GOES_ON_AT = { header: 482, block: 504 };

/** By the letters of their types. */
const FILES = "0\x007";
/** pax headers for one member, Solaris's too, and GNU's long name and long link name. */
const EXTENSIONS = "xXLK";
/** A folder, GNU's list of one, a volume label, and a pax header for the whole archive. */
const NO_MEMBERS = "5DVg";
/** Links, devices, folders and FIFOs have no content, whatever their size says. */
const EMPTY = "123456";

const IN_HEADER = "in a header";
const SPARSE = "It is stored as a sparse file, which wirecol does not read. Pack it without that option.";

export class TarArchive implements Archive {
  overheadBytes = 0;
  readonly #cursor: Cursor;
  /** What may be left of the last member. */
  #chunks: AsyncGenerator<Uint8Array> | undefined;
  #padding = 0;

  constructor({ bytes }: ArchiveInput) {
    this.#cursor = new Cursor(bytes, "tar");
  }

  get position(): number {
    return this.#cursor.position;
  }

  async next(): Promise<Member | undefined> {
    const cursor = this.#cursor;
    if (this.#chunks) await this.leave();
    for (let extensions: Extensions | undefined; ; ) {
      if (cursor.available < this.#padding + BLOCK_BYTES) await this.#awaitHeader();
      cursor.at += this.#padding;
      const start = cursor.position;
      const header = cursor.take(BLOCK_BYTES);
      this.overheadBytes += this.#padding + BLOCK_BYTES;
      this.#padding = 0;
      if (!hasChecksum(header)) {
        if (header.some(Boolean) || extensions) throw cursor.damaged("a header does not match its checksum", start);
        if (await this.#hasAnotherArchive(start)) continue;
        return undefined;
      }
      const type = typeOf(header);
      const isExtension = EXTENSIONS.includes(type);
      const size = EMPTY.includes(type) ? 0 : ((isExtension ? undefined : extensions?.size) ?? sizeOf(header));
      if (Number.isNaN(size)) throw cursor.damaged("a header has no valid size", start);
      this.#padding = (BLOCK_BYTES - (size % BLOCK_BYTES)) % BLOCK_BYTES;
      if (isExtension) {
        extensions ??= {};
        await this.#readExtension(type, size, extensions);
        continue;
      }
      const stored = extensions?.sparseName || (extensions?.path ?? pathOf(header));
      // The oldest format marks a folder only by its name.
      if (NO_MEMBERS.includes(type) || (size === 0 && FILES.includes(type) && stored.endsWith("/"))) {
        await cursor.skip(size, IN_HEADER);
        this.overheadBytes += size;
        extensions = undefined;
        continue;
      }
      const path = memberPath(stored);
      const refusal = refusalOf(type, header, extensions);
      if (type === "S") await this.#skipSparseMap(header);
      if (size > BUFFER_BYTES) this.#chunks = cursor.chunks(size, `in ${path}`);
      else if (cursor.available < size) await cursor.need(size, `in ${path}`);
      const content = this.#chunks ?? (size > 0 ? cursor.take(size) : NO_BYTES);
      return { path, storedBytes: size, refusal, open: () => content };
    }
  }

  async leave(): Promise<void> {
    if (this.#chunks) await drain(this.#chunks);
    this.#chunks = undefined;
    // Whoever read the chunks may have met a failure.
    await this.#cursor.has(0);
  }

  close(): Promise<void> {
    return this.#cursor.close();
  }

  async #awaitHeader(): Promise<void> {
    const cursor = this.#cursor;
    if (await cursor.has(this.#padding + BLOCK_BYTES)) return;
    throw cursor.cutOff(
      cursor.available > this.#padding ? IN_HEADER : "after a member: the blocks that end it are missing",
    );
  }

  /** Two blocks of zeros end an archive, and more may pad it. Archives that were joined are read as one. */
  async #hasAnotherArchive(start: number): Promise<boolean> {
    const cursor = this.#cursor;
    const goesOn = await cursor.skipZeros();
    const zeros = cursor.position - start;
    if (goesOn && (zeros < 2 * BLOCK_BYTES || zeros % BLOCK_BYTES !== 0))
      throw cursor.damaged("other bytes follow a header of zeros", start);
    this.overheadBytes += zeros - BLOCK_BYTES;
    return goesOn;
  }

  async #readExtension(type: string, size: number, into: Extensions): Promise<void> {
    const cursor = this.#cursor;
    const start = cursor.position;
    if (size > MAX_EXTENSION_BYTES) throw cursor.damaged(`an extended header claims ${size} bytes`);
    if (cursor.available < size) await cursor.need(size, IN_HEADER);
    const data = cursor.take(size);
    this.overheadBytes += size;
    if (type === "L") into.path = textAt(data, [0, size]);
    else if (type === "K") into.linkPath = textAt(data, [0, size]);
    else if (!readPaxRecords(data, into)) throw cursor.damaged("a pax header is malformed", start);
  }

  async #skipSparseMap(header: Uint8Array): Promise<void> {
    for (let goesOn = header[MAP_GOES_ON_AT.header]; goesOn; this.overheadBytes += BLOCK_BYTES) {
      await this.#cursor.need(BLOCK_BYTES, IN_HEADER);
      goesOn = this.#cursor.take(BLOCK_BYTES)[MAP_GOES_ON_AT.block];
    }
  }
}

function refusalOf(type: string, header: Uint8Array, extensions: Extensions | undefined): string | undefined {
  if (type === "S" || extensions?.sparseName !== undefined) return SPARSE;
  if (FILES.includes(type)) return undefined;
  if (type === "1" || type === "2") {
    const target = extensions?.linkPath ?? linkPathOf(header);
    return `It is a ${type === "1" ? "hard" : "symbolic"} link to ${target}, and links in an archive are not followed.`;
  }
  if (type === "M") return "It is the rest of a file that began in another volume.";
  const kind = type === "6" ? "a FIFO" : EMPTY.includes(type) ? "a device" : `of tar's type ${JSON.stringify(type)}`;
  return `It is ${kind}, not a regular file.`;
}
