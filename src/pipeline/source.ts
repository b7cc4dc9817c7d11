/** An input, opened: its compression undone, its framing settled and its type judged. */

import type { ArchiveFormat } from "../archives/types.ts";
import type { CarriedUse } from "../columns/carried.ts";
import type { Compression } from "../compression/codecs.ts";
import { type ContainerName, namedContainer } from "../containers/containers.ts";
import type { Decoder } from "../decoder/types.ts";
import { detectArchive, openBytes } from "../detect/compression.ts";
import { type DetectOptions, detect, type Findings } from "../detect/detect.ts";
import { isOneMessage } from "../detect/fit.ts";
import { recordTest } from "../detect/record-test.ts";
import { type ErrorData, type ErrorPlace, isDataError, toError } from "../errors.ts";
import { readBlocks, rejectInput } from "../framing/blocks.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import { type Framing, isFieldFraming } from "../framing/names.ts";
import type { PacketExpander } from "../framing/perfetto.ts";
import { checkNoNestedFrames, countUpTo, findBoundary } from "../framing/seek.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { Block, BlockOptions, Boundary, ByteStream } from "../framing/types.ts";
import type { Split } from "../plan/plan.ts";
import type { DeclaredMessage, UnknownField } from "../schema/model.ts";
import type { ArchiveSource } from "./archive-source.ts";
import { findCarried } from "./carried-columns.ts";
import { openInput } from "./container-input.ts";
import type { ContainerSource } from "./container-source.ts";
import type { FileGroup } from "./file-group.ts";
import { bytesInput, type Input, type Job } from "./job.ts";
import { checksWireTypes, expandsPackets, PERFETTO_TRACE, skipsInputs } from "./rules.ts";
import { chosenIds } from "./schema-ids.ts";
import type { InputRange } from "./shard.ts";
import { TopLevel } from "./top-level.ts";

/** What a pass wants of its inputs. */
export interface SourceSettings {
  /** The type of the records, if it is known. */
  readonly type: DeclaredMessage | null;
  /** With none, one message is read by its top-level fields. */
  readonly decoder?: Decoder;
  /** The decoder's. With it, one message is read by the elements that give its rows, and otherwise whole. */
  readonly split?: Split | null;
  /** The decoder's, if it was compiled for an input that carries columns. */
  readonly carried?: CarriedUse;
  readonly blockBytes: number;
  /** An input that an earlier pass opened with the same type, so that it need not be detected again. */
  readonly detected?: Source;
}

export function inputOf({ inputs }: Job, { input, member }: InputRange): Input {
  return member?.input ?? inputs[input];
}

export class Source {
  readonly range: InputRange;
  readonly file: string | undefined;
  readonly compression: Compression | null;
  /** Absent for an input that was refused, whose one block is one reject. */
  findings: Findings | undefined;
  /** How many bytes its blocks must account for. It is set once the last has been read. */
  length: number | undefined;
  /** Set for an archive. Its members are read first, and then its one block accounts for the rest of it. */
  archive: ArchiveSource | undefined;
  readonly #job: Job;
  readonly #settings: SourceSettings;
  #input: Input;
  #bytes: ByteStream;
  /** Only frames that start between these offsets are read. */
  #start: number;
  #end: number;
  #refusal: ErrorData | undefined;
  #topLevel: TopLevel | undefined;
  #context: Uint8Array | undefined;
  #container: ContainerSource | undefined;
  #group: Block | undefined;
  /** A compressed file, a container or an archive cannot be entered midway, so all of it goes to the shard that has its middle byte. */
  #isIndivisible = false;
  /** Where reading began, if it sought. */
  #from: Boundary | undefined;
  /** Set if it sought to a record whose number is not known, so that records and lines are numbered from there. */
  #countEarlier: (() => Promise<Boundary>) | undefined;

  private constructor(job: Job, settings: SourceSettings, range: InputRange, bytes: ByteStream) {
    [this.#job, this.#settings, this.range, this.#bytes] = [job, settings, range, bytes];
    this.#input = inputOf(job, range);
    this.file = bytes.file;
    this.compression = bytes.compression;
    this.#start = Math.max(range.start, range.resumeAt?.offset ?? 0);
    this.#end = range.end;
    if (bytes.compression || namedContainer(job.options)) this.#takeWhole();
  }

  /** Gives `undefined` if nothing of the range is for this run to read. */
  static async open(job: Job, settings: SourceSettings, range: InputRange): Promise<Source | undefined> {
    const input = inputOf(job, range);
    const source = new Source(job, settings, range, await openInput(job, input.name, input.open(0)));
    let isOurs: boolean;
    try {
      if (source.#isOurs) await source.#prepare();
      isOurs = source.#isOurs;
    } catch (error) {
      if (!isDataError(error) || !skipsInputs(job)) {
        await source.close();
        throw error;
      }
      // Every shard refuses the input, and the one with its first byte reports it.
      [source.findings, source.#refusal, isOurs] = [undefined, error, source.isFromStart];
      await source.#container?.close();
      source.#container = undefined;
    }
    if (isOurs) return source;
    await source.close();
    return undefined;
  }

  /** Stands for a group of small files, of which `last` is the last. It has no findings. */
  static ofGroup(job: Job, settings: SourceSettings, last: InputRange, files: FileGroup): Source {
    const block = files.toBlock();
    const source = new Source(job, settings, last, new SourceStream(NO_BYTES, { file: block.file }));
    [source.#group, source.length] = [block, files.length];
    return source;
  }

  /** How its records are set apart, unless it was refused. */
  get framing(): Framing | ContainerName | undefined {
    return this.#container?.name ?? this.findings?.reading.framing;
  }

  /** What a container's records were found in. */
  get container(): string | undefined {
    return this.#container?.description;
  }

  get isFromStart(): boolean {
    return this.#start === 0;
  }

  get isWhole(): boolean {
    return this.isFromStart && this.#end === Infinity;
  }

  /** Whether the numbers of its records are those of the input. */
  get isNumbered(): boolean {
    return !this.#countEarlier;
  }

  /** How many stored bytes lie before what is still to be read. */
  get storedPosition(): number {
    if (this.archive) return this.archive.storedPosition;
    return Math.max((this.#from?.offset ?? 0) + this.#bytes.storedPosition, this.#container?.soughtTo ?? 0);
  }

  /** The unknown fields that lie beside the elements, where no stage sees them. */
  get unknownFields(): readonly UnknownField[] {
    return this.#topLevel?.unknownFields ?? [];
  }

  /** Closes the input when it ends, for any reason. */
  async *blocks(): AsyncGenerator<Block> {
    const { findings } = this;
    const bytes = this.#bytes;
    if (this.#group) return yield this.#group;
    if (this.archive) {
      this.length = this.archive.length;
      return yield this.archive.block();
    }
    if (this.#container) return yield* this.#containerBlocks(this.#container);
    let [start, end] = [this.isFromStart ? 0 : undefined, 0];
    for await (const block of findings ? this.#read(findings) : rejectInput(bytes, this.#refusal as ErrorData)) {
      start ??= block.start;
      end = block.end.offset;
      yield block;
    }
    // Unless it stopped at the end of a range, the blocks must reach the last byte that came from the input.
    const reached = this.#end < Infinity && findings ? end : Math.max(end, (this.#from?.offset ?? 0) + bytes.position);
    this.length = start === undefined ? 0 : reached - start;
  }

  /** The place with the numbers that it has in the whole input. After a seek, that means counting what came before. */
  async locate(place: ErrorPlace): Promise<ErrorPlace> {
    if (!this.#countEarlier || place.record === undefined) return place;
    const { record, line = 1 } = await this.#countEarlier();
    return { ...place, record: record + place.record, line: place.line && place.line + line - 1 };
  }

  /** Adds to an error about this input's data what would read it better. */
  async explain(error: ErrorData): Promise<ErrorData> {
    const { findings } = this;
    if (!findings || (error.kind !== "data" && error.kind !== "limit")) return error;
    const { explainError } = await import("./explain.ts");
    const explained = explainError(error, findings, this.#settings, this.#job.options);
    return this.#container?.amend(error, explained) ?? explained;
  }

  async close(): Promise<void> {
    await this.#bytes.close();
    await this.#container?.close();
    await this.archive?.close();
  }

  get #isOurs(): boolean {
    const middle = Math.floor((inputOf(this.#job, this.range).size ?? 0) / 2);
    return !this.#isIndivisible || (this.range.start <= middle && middle < this.range.end);
  }

  #takeWhole(): void {
    [this.#isIndivisible, this.#start, this.#end] = [true, this.range.resumeAt?.offset ?? 0, Infinity];
  }

  get #question(): DetectOptions {
    const { options } = this.#job;
    return {
      type: this.#settings.type,
      zerosAreRecords: this.#zerosAreRecords,
      schemaIds: chosenIds(options),
      ...options,
      framing: options.framing as DetectOptions["framing"],
      strictWireTypes: checksWireTypes(options),
      rows: this.#settings.decoder?.options.rows,
    };
  }

  /** The findings of a byte framing, or the container or archive that the input is. */
  async #identify(): Promise<Findings | ContainerName | ArchiveFormat> {
    const { detected, type } = this.#settings;
    const { input, member } = this.range;
    if (member?.refusal) throw toError(member.refusal);
    const archive = await detectArchive(this.#bytes);
    if (archive) return archive;
    const named = namedContainer(this.#job.options);
    if (named) return named;
    const earlier = detected?.range.input === input && !detected.range.member ? detected : undefined;
    const known = earlier && (earlier.#container?.name ?? earlier.findings);
    const found = known ?? (await detect(this.#bytes, this.#question));
    if (typeof found === "string" || !("reason" in found)) return found;
    const { reconsider } = await import("./container-source.ts");
    return (await detectArchive(this.#bytes)) ?? reconsider(this.#job, this.#input, this.#bytes, type, found);
  }

  async #openArchive(format: ArchiveFormat): Promise<void> {
    this.#takeWhole();
    const { ArchiveSource } = await import("./archive-source.ts");
    this.archive = new ArchiveSource(this.#job, format, this.#input, this.#bytes, this.range);
  }

  async #openContainer(name: ContainerName): Promise<void> {
    this.#takeWhole();
    if (!this.#isOurs) return;
    this.#container = new (await import("./container-source.ts")).ContainerSource(this.#job, name, this.file);
    this.findings = await this.#container.open(this.#input, this.#bytes, {
      ...this.#settings,
      question: this.#question,
    });
  }

  async *#containerBlocks(container: ContainerSource): AsyncGenerator<Block> {
    try {
      this.length = yield* container.blocks(this.range.resumeAt?.record ?? 0);
    } finally {
      await this.close();
    }
  }

  async #prepare(): Promise<void> {
    const { options, host } = this.#job;
    const findings = await this.#identify();
    if (findings === "tar" || findings === "zip") return this.#openArchive(findings);
    if (typeof findings === "string") return this.#openContainer(findings);
    if (this.#settings.carried) findCarried(this.#settings.carried, [], this.file);
    const { reading, sample } = findings;
    this.findings = findings;
    if (isOneMessage(reading)) {
      this.#topLevel = new TopLevel(this.file, this.#settings, options);
      await this.#explaining(async () => this.#topLevel?.watch(sample.data, 0));
    }

    if (this.#topLevel?.needsContext) {
      if (this.#input.size === null && !sample.complete) {
        this.#input = await host.spool(this.file, this.#bytes.chunks());
        await this.#replaceBytes(0);
      }
      const again = sample.complete ? this.#openAt(0, bytesInput(this.file, sample.data)) : await this.#reopen();
      const blocks = readBlocks(again, "message", {
        ...this.#blockOptions(findings),
        allocate: undefined,
        release: undefined,
      });
      const { readContext } = await import("./context.ts");
      this.#context = await this.#explaining(() => readContext(blocks, this.#settings.decoder as Decoder, this.#job));
    }
    if (!this.isFromStart && !this.compression && this.#input.size !== null) await this.#seek(findings);
  }

  /** Seeks to the first record of the range, if its place was stored or the framing shows where records start. */
  async #seek(findings: Findings): Promise<void> {
    const { resumeAt } = this.range;
    const { framing } = findings.reading;
    const openAt = (offset: number): ByteStream => this.#openAt(offset);
    if (resumeAt?.record !== undefined) this.#from = { ...resumeAt, record: resumeAt.record };
    else if (!this.#job.options.withSource) {
      const offset = await findBoundary(openAt, framing, this.#start);
      if (offset === undefined) return;
      this.#from = { offset, record: 0 };
      let earlier: Promise<Boundary> | undefined;
      this.#countEarlier = () => (earlier ??= countUpTo(openAt(0), framing, offset));
    }
    if (this.#from) await this.#replaceBytes(this.#from.offset);
  }

  async *#read(findings: Findings): AsyncGenerator<Block> {
    const { framing } = findings.reading;
    const { type } = this.#settings;
    const context = this.#context;
    const range = this.isWhole ? undefined : { start: this.#start, end: this.#end };
    const text = framing === "text" && type ? await import("./text-block.ts") : undefined;
    const packets = await this.#packetExpander(findings);
    for await (const block of readBlocks(this.#bytes, framing, {
      ...this.#blockOptions(findings),
      range,
      from: this.#from,
      onEarlier: this.#start > (this.#from?.offset ?? 0) ? await packets?.counter() : undefined,
    })) {
      if (!this.#job.options.withSource) checkNoNestedFrames(block, this.#end);
      this.#topLevel?.watchBlock(block);
      if (text && type) yield text.textToBinaryBlock(block, type);
      else {
        const own = context && block.elements ? { ...block, elements: { ...block.elements, context } } : block;
        if (packets) yield* packets.expand(own);
        else yield own;
      }
    }
  }

  /** For a Perfetto trace, which is read as one message, or as its packets by `field:1`. */
  async #packetExpander({ reading }: Findings): Promise<PacketExpander | undefined> {
    const { type, blockBytes } = this.#settings;
    if (!expandsPackets(type?.typeName, this.#job.options)) return undefined;
    const isTrace = type?.typeName === PERFETTO_TRACE;
    if (reading.framing !== (isTrace ? "message" : "field:1") || reading.confluent || reading.skipBytes)
      return undefined;
    return new (await import("../framing/perfetto.ts")).PacketExpander(isTrace, blockBytes);
  }

  #blockOptions({ reading }: Findings): BlockOptions {
    const { options, host } = this.#job;
    const { type, blockBytes } = this.#settings;
    const recordType = this.#topLevel?.elementType ?? type;
    return {
      // A small file gets a small block, with room for it to be compressed.
      blockBytes: Math.min(blockBytes, 4096 + 8 * (this.#input.size ?? Infinity)),
      onError: options.onError,
      trustLengths: options.trustLengths,
      zerosAreRecords: this.#zerosAreRecords,
      skipsCutCompressed: skipsInputs(this.#job),
      confluent: reading.confluent,
      skipBytes: reading.skipBytes,
      onlyField: isFieldFraming(reading.framing) && reading.framing !== options.framing,
      lenient: options.lenient,
      elements: this.#topLevel?.elements,
      // A Confluent header is sign enough of a record, which may be of another type.
      recordTest: recordType && !reading.confluent ? recordTest(recordType, options.allowUnknown) : undefined,
      allocate: host.allocate,
      release: host.release,
    };
  }

  get #zerosAreRecords(): boolean {
    const { trustLengths, lenient } = this.#job.options;
    return trustLengths || lenient || this.#settings.type?.fields.length === 0;
  }

  /** A second stream over the input. A spooled one is held uncompressed. */
  #reopen(): Promise<ByteStream> {
    const isSpooled = this.#input !== inputOf(this.#job, this.range);
    const { options, host } = this.#job;
    const compression = (!isSpooled && this.compression) || "none";
    return openBytes(this.#input.open(0), {
      ...options,
      decompressors: host.decompressors,
      file: this.file,
      compression,
    });
  }

  #openAt(offset: number, input: Input = this.#input): ByteStream {
    return new SourceStream(input.open(offset), { file: this.file, signal: this.#job.options.signal });
  }

  async #replaceBytes(offset: number): Promise<void> {
    await this.#bytes.close();
    this.#bytes = this.#openAt(offset);
  }

  async #explaining<T>(action: () => Promise<T>): Promise<T> {
    try {
      return await action();
    } catch (error) {
      throw isDataError(error) ? toError(await this.explain(error)) : error;
    }
  }
}
