/** Opens the sources of some ranges in turn: files, the members of archives, and groups of small ones. */
import { isOneMessage } from "../detect/fit.ts";
import { plainMessageTest } from "../detect/plain-message.ts";
import { PLAIN_MESSAGE } from "../detect/thresholds.ts";
import type { ByteReader } from "../framing/types.ts";
import { FileGroup } from "./file-group.ts";
import type { Job } from "./job.ts";
import type { Notice } from "./notice.ts";
import { expandsPackets } from "./rules.ts";
import { type InputRange, rangeBytes } from "./shard.ts";
import { inputOf, Source, type SourceSettings } from "./source.ts";

/** Past this size, a file's own costs are small beside those of its bytes. */
const MAX_GROUPED_BYTES = 2 ** 18;

export interface SourcesSettings extends SourceSettings {
  readonly ranges: readonly InputRange[];
  /** Whether small files may share a source and a block, which only a `BlockDecoder` can read. */
  readonly groupsFiles?: boolean;
  /** Told of a name that an archive has twice, and at the end, of unknown fields and of what gave no record. */
  readonly onWarning?: (warning: Notice) => void;
}

export class Sources {
  readonly #job: Job;
  readonly #settings: SourcesSettings;
  /** The stored bytes of the ranges that are done, and the source of the present one while it is open. */
  #earlierBytes = 0;
  #outer: Source | undefined;
  /** How many files the detector has taken for one message. */
  #messages = 0;
  #group: { readonly files: FileGroup; last: InputRange } | undefined;
  #buffer: Uint8Array | undefined;
  #isPlainMessage: ((data: Uint8Array) => boolean) | undefined;

  constructor(job: Job, settings: SourcesSettings) {
    [this.#job, this.#settings] = [job, settings];
  }

  /** About how many stored bytes have been read. */
  get progress(): number {
    if (!this.#outer) return this.#earlierBytes;
    const { range, storedPosition } = this.#outer;
    return this.#earlierBytes + Math.max(0, Math.min(storedPosition - range.start, this.#sizeOf(range) ?? Infinity));
  }

  /** Each is closed when the next is asked for. An archive's own comes after those of its members. */
  async *open(): AsyncGenerator<Source> {
    try {
      for (const range of this.#settings.ranges) {
        const content = await this.#readIfSmall(range);
        if (!content || !this.#addToGroup(range, content)) yield* this.#openOne(this.#job, range, content);
        this.#earlierBytes += this.#sizeOf(range) ?? this.#outer?.storedPosition ?? 0;
        this.#outer = undefined;
      }
    } catch (error) {
      yield* this.#endGroup();
      throw error;
    }
    yield* this.#endGroup();
  }

  /** For a file that is not in the present group. It may be the first of the next. */
  async *#openOne(job: Job, range: InputRange, content: Uint8Array | undefined): AsyncGenerator<Source> {
    const hadGroup = this.#group !== undefined;
    yield* this.#endGroup();
    if (hadGroup && content && this.#addToGroup(range, content)) return;
    const source = await Source.open(job, this.#settings, range);
    if (!source) return;
    if (!range.member) this.#outer = source;
    try {
      for await (const member of source.archive?.members(this.#settings.onWarning) ?? []) {
        const held = this.#mayGroup(member.range) ? member.range.member?.input.open(0) : undefined;
        const bytes = held instanceof Uint8Array ? held : undefined;
        if (!bytes || !this.#addToGroup(member.range, bytes)) yield* this.#openOne(member.job, member.range, bytes);
      }
      yield* this.#endGroup();
      if (source.findings && !source.compression && !source.container && isOneMessage(source.findings.reading))
        this.#messages++;
      yield source;
    } finally {
      await source.close();
    }
  }

  #mayGroup(range: InputRange): boolean {
    const { type, groupsFiles, blockBytes } = this.#settings;
    if (!groupsFiles || this.#messages < PLAIN_MESSAGE.earlierFiles) return false;
    if (expandsPackets(type?.typeName, this.#job.options)) return false;
    const isWhole = range.start === 0 && range.end === Infinity && !range.resumeAt;
    return isWhole && (inputOf(this.#job, range).size ?? Infinity) <= Math.min(MAX_GROUPED_BYTES, blockBytes);
  }

  /** Its content, which is valid until the next call. */
  async #readIfSmall(range: InputRange): Promise<Uint8Array | undefined> {
    if (!this.#mayGroup(range)) return undefined;
    const input = inputOf(this.#job, range);
    const reader = input.open(0) as Uint8Array | ByteReader;
    if (reader instanceof Uint8Array) return reader;
    try {
      this.#buffer ??= new Uint8Array(MAX_GROUPED_BYTES);
      const length = await reader.readInto(this.#buffer);
      return length === input.size ? this.#buffer.subarray(0, length) : undefined;
    } finally {
      await reader.close?.();
    }
  }

  #addToGroup(range: InputRange, content: Uint8Array): boolean {
    const { type, blockBytes } = this.#settings;
    if (!type || this.#group?.files.hasRoomFor(content.length) === false) return false;
    this.#isPlainMessage ??= plainMessageTest(type);
    if (!this.#isPlainMessage(content)) return false;
    this.#group ??= { files: new FileGroup(blockBytes, this.#job.host), last: range };
    this.#group.files.add(inputOf(this.#job, range).name ?? "", content);
    this.#group.last = range;
    return true;
  }

  *#endGroup(): Generator<Source> {
    const group = this.#group;
    this.#group = undefined;
    if (group) yield Source.ofGroup(this.#job, this.#settings, group.last, group.files);
  }

  #sizeOf(range: InputRange): number | null {
    return rangeBytes(range, this.#job.inputs[range.input].size);
  }
}
