/** The half of a `Source` that reads an archive, whose members are inputs of their own. */
import { drain } from "../archives/cursor.ts";
import type { Exclusion } from "../archives/exclude.ts";
import { openArchive } from "../archives/formats.ts";
import { isDataPath } from "../archives/names.ts";
import { type Archive, type ArchiveFormat, type Member, MIN_HOST_BYTES } from "../archives/types.ts";
import { concatBytes } from "../bytes.ts";
import { isBadEnd } from "../compression/codec.ts";
import { type ErrorData, isDataError, toError, WirecolError } from "../errors.ts";
import { BlockBuilder } from "../framing/block-builder.ts";
import { copyOf, NO_BYTES } from "../framing/bytes.ts";
import type { Block, ByteReader, ByteStream } from "../framing/types.ts";
import { bytesInput, type Input, type Job } from "./job.ts";
import { type Notice, notice } from "./notice.ts";
import { skipsInputs } from "./rules.ts";
import type { InputRange } from "./shard.ts";

/** How many archives may lie one inside another. A zip can hold itself. */
const MAX_DEPTH = 3;
/** A member up to this size is verified before it is read, and can be read twice. A larger one is a stream. */
const MAX_HELD_BYTES = 2 ** 24;
/** How many names are kept, to tell when one comes again. */
const MAX_NAMES = 2 ** 16;

/** A member, as `Source.open` takes it. */
export interface MemberRange {
  readonly job: Job;
  readonly range: InputRange;
}

export class ArchiveSource {
  /** How many bytes its own block must account for: those that came from the input and went to no member. */
  length = 0;
  readonly #job: Job;
  readonly #format: ArchiveFormat;
  readonly #input: Input;
  readonly #bytes: ByteStream;
  readonly #range: InputRange;
  readonly #file: string | undefined;
  readonly #names = new Set<string>();
  #archive: Archive | undefined;
  #excludes: Exclusion | undefined;
  /** The stored size of the members that this run or an earlier one has read, and of those that none reads. */
  #readBytes = 0;
  #passedBytes = 0;
  /** When skipping, what ended it early, and where. */
  #lost: { readonly error: ErrorData; readonly offset: number; readonly length: number } | undefined;

  /** `bytes` are the input's, and unread. */
  constructor(job: Job, format: ArchiveFormat, input: Input, bytes: ByteStream, range: InputRange) {
    [this.#job, this.#format, this.#input, this.#bytes, this.#range] = [job, format, input, bytes, range];
    this.#file = input.name;
  }

  get storedPosition(): number {
    return this.#bytes.compression ? this.#bytes.storedPosition : (this.#archive?.position ?? 0);
  }

  /** The members to read, in the archive's order. Each must have been read before the next is asked for. */
  async *members(onWarning?: (warning: Notice) => void): AsyncGenerator<MemberRange> {
    const { input, member: own, resumeAt } = this.#range;
    const above = own?.place ?? [];
    const first = resumeAt?.member?.[above.length] ?? 0;
    const jobs = this.#memberJobs();
    let [index, wanted] = [0, 0];
    try {
      const archive = await this.#open(above.length);
      for (let member = await archive.next(); member; member = await archive.next(), index++) {
        const isWanted = this.#isWanted(member.path);
        if (isWanted) this.#noteName(member.path, onWarning);
        if (isWanted && index >= first) {
          const { rest, ...content } = await this.#contentOf(member, archive);
          const range = { input, start: 0, end: Infinity, member: { place: [...above, index], ...content } };
          const job = (content.input.size ?? Infinity) < MIN_HOST_BYTES ? jobs.small : jobs.large;
          yield { job, range: index === first && resumeAt?.member ? { ...range, resumeAt } : range };
          // The end of a member shows whether it was sound, and a container may not have read that far.
          if (rest) await drain(rest);
          if (rest) await this.#leaveStream(archive);
        } else await archive.leave();
        this.#count(member, isWanted);
        wanted += Number(isWanted);
      }
      if (wanted === 0) throw this.#holdsNothing(index);
      this.length = archive.position - this.#readBytes;
    } catch (error) {
      if (!isDataError(error) || !skipsInputs(this.#job)) throw error;
      await this.#loseRest(error);
    }
  }

  /** Accounts for all that is in no member that is read: headers, padding, other members and any damage. */
  block(): Block {
    const builder = new BlockBuilder({});
    const framingBytes = (this.#archive?.overheadBytes ?? 0) + this.#passedBytes;
    const { error, offset = framingBytes, length = 0 } = this.#lost ?? {};
    builder.passOver(offset - framingBytes, framingBytes, "framing");
    if (error) {
      const { reason, advice } = error;
      builder.addDamage({ kind: "data", reason, advice, endsInput: true, offset, length, bytes: NO_BYTES }, 0);
    }
    const head = { file: this.#file, framing: "delimited", offset: null } as const;
    return builder.take(head, new Uint8Array(0), { offset: offset + length });
  }

  async close(): Promise<void> {
    await this.#archive?.close();
  }

  async #open(depth: number): Promise<Archive> {
    if (depth >= MAX_DEPTH) {
      const reason = `It is an archive inside ${depth} others, which is deeper than wirecol reads.`;
      throw new WirecolError("data", reason, { file: this.#file }, { advice: this.#adviseExcluding(this.#file) });
    }
    const { options, host } = this.#job;
    const [input, bytes] = [this.#input, this.#bytes];
    if (options.exclude?.length)
      this.#excludes = (await import("../archives/exclude.ts")).compileExclusion(options.exclude);
    const { size } = input;
    this.#archive = await openArchive(this.#format, {
      bytes,
      file: size === null || bytes.compression ? undefined : { size, open: (offset) => input.open(offset) },
      isWanted: (path) => this.#isWanted(path),
      decompressors: host.decompressors,
      signal: options.signal,
    });
    return this.#archive;
  }

  /** A compression that was named is the members', unless the archive has it. */
  #memberJobs(): { small: Job; large: Job } {
    const { inputs, options, host } = this.#job;
    const own = this.#bytes.compression ? { ...options, compression: undefined } : options;
    const large = { inputs, options: own, host, inArchive: true };
    return { large, small: { ...large, host: { ...host, decompressors: options.decompressors } } };
  }

  #nameOf(path: string): string {
    return this.#file === undefined ? path : `${this.#file}/${path}`;
  }

  #isWanted(path: string): boolean {
    return isDataPath(path) && !this.#excludes?.(this.#nameOf(path), path);
  }

  #count({ storedBytes }: Member, isWanted: boolean): void {
    if (isWanted) this.#readBytes += storedBytes;
    else this.#passedBytes += storedBytes;
  }

  /** A member that was added again may be a newer copy or another file, and only the user knows which. */
  #noteName(path: string, onWarning: ((warning: Notice) => void) | undefined): void {
    const names = this.#names;
    if (!onWarning || names.has("/")) return;
    if (names.has(path)) {
      const reason = "Several members have this name. Each is read, though unpacking would keep only the last.";
      onWarning(notice("warning", `${this.#nameOf(path)}: ${reason}`));
      // No path is this, so it marks that the warning has been given.
      names.add("/");
    } else if (names.size < MAX_NAMES) names.add(path);
  }

  async #contentOf(
    member: Member,
    archive: Archive,
  ): Promise<{ input: Input; refusal?: ErrorData; rest?: AsyncGenerator<Uint8Array> }> {
    const file = this.#nameOf(member.path);
    let refusal: ErrorData;
    try {
      if (member.refusal)
        throw new WirecolError("data", member.refusal, {}, { advice: this.#adviseExcluding(member.path) });
      const content = member.open();
      if (content instanceof Uint8Array) return { input: bytesInput(file, content) };
      const held: Uint8Array[] = [];
      for (let size = 0; size <= MAX_HELD_BYTES; ) {
        const { done, value } = await content.next();
        if (done) return { input: bytesInput(file, held.length === 1 ? held[0] : concatBytes(held)) };
        held.push(copyOf(value));
        size += value.length;
      }
      const rest = joined(file, held, content);
      return { input: { name: file, size: null, open: () => readerOf(rest) }, rest };
    } catch (error) {
      if (!isDataError(error)) throw error;
      refusal = { ...error, place: { file } };
    }
    // If the fault is the archive's, this throws it.
    await archive.leave();
    const nothing: ByteReader = { size: member.storedBytes, readInto: async () => 0 };
    return { input: { name: file, size: null, open: () => nothing }, refusal };
  }

  /** A member that is cut off with its archive has accounted for what there was of it. */
  async #leaveStream(archive: Archive): Promise<void> {
    try {
      await archive.leave();
    } catch (error) {
      this.#readBytes = archive.position - archive.overheadBytes - this.#passedBytes;
      throw error;
    }
  }

  async #loseRest(error: WirecolError): Promise<void> {
    const bytes = this.#bytes;
    try {
      if (bytes.size === undefined) await drain(bytes.chunks());
    } catch (later) {
      // Corrupt compressed data may have spoilt the members before, whose rows are gone.
      if (!isBadEnd(later)) throw later;
    }
    const offset = (this.#archive?.overheadBytes ?? 0) + this.#passedBytes + this.#readBytes;
    const size = Math.max(bytes.size ?? 0, bytes.position);
    this.#lost = { error, offset, length: size - offset };
    this.length = size - this.#readBytes;
  }

  #holdsNothing(members: number): WirecolError {
    const why = members > 0 ? " Its members are all hidden, markers, .proto files or excluded." : "";
    return new WirecolError("data", `The archive holds no data files.${why}`, { file: this.#file });
  }

  #adviseExcluding(path: string | undefined): ErrorData["advice"] {
    const glob = path?.replace(/[*?[\]{}()\\]/g, "\\$&");
    return glob
      ? [{ purpose: "To leave it out", options: { exclude: [...[this.#job.options.exclude ?? []].flat(), glob] } }]
      : [];
  }
}

async function* joined(file: string, held: Uint8Array[], rest: AsyncGenerator<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    while (held.length > 0) yield held.shift() as Uint8Array;
    yield* rest;
  } catch (error) {
    throw error instanceof WirecolError && error.file === undefined
      ? toError({ ...error, place: { file } }, error.cause)
      : error;
  }
}

/** As a reader, so that where its blocks end does not depend on timing. Closing it leaves the chunks open. */
function readerOf(chunks: AsyncGenerator<Uint8Array>): ByteReader {
  let chunk = NO_BYTES;
  return {
    async readInto(into: Uint8Array): Promise<number> {
      while (chunk.length === 0) {
        const { done, value } = await chunks.next();
        if (done) return 0;
        chunk = value;
      }
      const piece = chunk.subarray(0, into.length);
      into.set(piece);
      chunk = chunk.subarray(piece.length);
      return piece.length;
    },
  };
}
