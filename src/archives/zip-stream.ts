import { uint16LE, uint32LE, uint64LE } from "../framing/bytes.ts";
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

const DESCRIPTOR_BYTES = { narrow: 16, wide: 24 };
const SIGNATURE_START = 0x50;

/** Reads a zip archive from its start by its local headers, and holds them against the directory that ends it. */
export class ZipStream implements Archive {
  overheadBytes = 0;
  readonly #input: ArchiveInput;
  readonly #cursor: Cursor;
  readonly #contents: ZipContents;
  #last: { readonly entry: ZipEntry; readonly stored: AsyncGenerator<Uint8Array> } | undefined;
  /** The digests of the local headers, less those of the directory's entries. */
  #balance = 0;

  constructor(input: ArchiveInput) {
    [this.#input, this.#cursor, this.#contents] = [input, new Cursor(input.bytes, "zip"), new ZipContents(input)];
  }

  get position(): number {
    return this.#cursor.position;
  }

  async next(): Promise<Member | undefined> {
    const cursor = this.#cursor;
    for (;;) {
      await this.leave();
      const start = cursor.position;
      const signature = await signatureOf(cursor, "after a member: its directory is missing");
      const entry = signature === SIGNATURE.local ? await readEntry(cursor, "local") : await this.#readDirectory();
      this.overheadBytes += cursor.position - start;
      if (!entry) return undefined;
      const stored = entry.hasDescriptor
        ? this.#untilDescriptor(entry)
        : cursor.chunks(entry.storedBytes, `in ${entry.path}`);
      this.#last = { entry, stored };
      if (!entry.isFolder) return this.#contents.member(entry, stored);
    }
  }

  async leave(): Promise<void> {
    if (!this.#last) return;
    const { entry, stored } = this.#last;
    await drain(stored);
    // Whoever read the member may have met a failure.
    await this.#cursor.has(0);
    if (entry.isFolder) this.overheadBytes += entry.storedBytes;
    this.#balance = (this.#balance + digestOf(entry)) | 0;
    this.#last = undefined;
  }

  close(): Promise<void> {
    return this.#cursor.close();
  }

  /** The content ends at a descriptor's signature that is followed by the number of bytes before it. */
  async *#untilDescriptor(entry: ZipEntry): AsyncGenerator<Uint8Array> {
    const cursor = this.#cursor;
    const start = cursor.position;
    for (;;) {
      await cursor.need(DESCRIPTOR_BYTES.wide, `in ${entry.path}`);
      const data = cursor.data.subarray(cursor.at, cursor.end);
      const last = data.length - DESCRIPTOR_BYTES.wide;
      const before = cursor.position - start;
      let at = data.indexOf(SIGNATURE_START);
      for (; at >= 0 && at <= last; at = data.indexOf(SIGNATURE_START, at + 1)) {
        if (uint32LE(data, at) === SIGNATURE.descriptor && uint32LE(data, at + 8) === (before + at) % 2 ** 32) break;
      }
      if (at < 0 || at > last) {
        yield cursor.take(last + 1);
        continue;
      }
      // Some writers widen it with no word of that in the header, so the place of the next record tells.
      const following = uint32LE(data, at + DESCRIPTOR_BYTES.narrow);
      const isWide = entry.isZip64 || (following !== SIGNATURE.local && following !== SIGNATURE.central);
      entry.crc = uint32LE(data, at + 4);
      entry.storedBytes = before + at;
      entry.size = isWide ? uint64LE(data, at + 16) : uint32LE(data, at + 12);
      const length = DESCRIPTOR_BYTES[isWide ? "wide" : "narrow"];
      cursor.at += at + length;
      this.overheadBytes += length;
      if (at > 0) yield data.subarray(0, at);
      return;
    }
  }

  async #readDirectory(): Promise<undefined> {
    const cursor = this.#cursor;
    const start = cursor.position;
    const isAt = async (signature: number): Promise<boolean> => (await signatureOf(cursor, IN_DIRECTORY)) === signature;
    while (await isAt(SIGNATURE.central)) {
      const entry = await readEntry(cursor, "central");
      this.#balance = (this.#balance - digestOf(entry)) | 0;
      if (entry.special && this.#input.isWanted(entry.path))
        throw cursor.damaged(`${entry.path} was read as a file, but the directory says that it is a link`);
    }
    if (await isAt(SIGNATURE.end64)) {
      await cursor.need(12, IN_DIRECTORY);
      await cursor.skip(12 + uint64LE(cursor.data, cursor.at + 4), IN_DIRECTORY);
    }
    if (await isAt(SIGNATURE.locator64)) await cursor.skip(LOCATOR_BYTES, IN_DIRECTORY);
    if (!(await isAt(SIGNATURE.end))) throw cursor.damaged("a header has no signature");
    await cursor.need(END_BYTES, IN_DIRECTORY);
    await cursor.skip(END_BYTES + uint16LE(cursor.data, cursor.at + END_BYTES - 2), IN_DIRECTORY);
    if (this.#balance !== 0) throw cursor.damaged("its directory does not list the members that came before it", start);
    if (await cursor.skipZeros()) throw cursor.damaged("other bytes follow its end");
    return undefined;
  }
}

/** Of what a local header and the directory must agree on. Digests are summed, since the two may differ in order. */
function digestOf({ path, offset, crc }: ZipEntry): number {
  let digest = Math.imul(offset + 1, 0x9e3779b1) ^ crc;
  for (let at = 0; at < path.length; at++) digest = Math.imul(digest ^ path.charCodeAt(at), 0x01000193);
  return digest;
}
