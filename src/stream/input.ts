import { splitOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import { checkFraming, readBlocks } from "../framing/blocks.ts";
import { ByteList } from "../framing/bytes.ts";
import { openBytes } from "../framing/open.ts";
import type { Block, BlockOptions, ByteSource, ByteStream, Framing } from "../framing/types.ts";
import { modelOf } from "../schema/model.ts";
import { chooseFraming, type Subject, TELLING_BYTES } from "./choose-framing.ts";
import { elementOptions, withContext } from "./elements.ts";
import { recordTest } from "./fit.ts";
import { hintsFor } from "./hints.ts";
import { RecurrenceWatch } from "./recurrence.ts";
import { explained } from "./schema-check.ts";
import { textBlocks } from "./text-blocks.ts";
import type { Input, InputOptions } from "./types.ts";

/** Enough that the records in it, without their frames, can reach the megabyte that shows a type to be wrong. */
const SAMPLE_BYTES = 5 * 2 ** 18;
const MAX_AUTO_BYTES = 2 ** 24;

/** Undoes any compression and settles the framing. The source is closed if this fails. */
export function openInput(source: ByteSource, decoder: Decoder, options: InputOptions = {}): Promise<Input> {
  return open(source, decoder, options, (blocks) => withContext(blocks, decoder, options));
}

/** The first pass over a message that is read by elements: gathers the other fields that its rows depend on. */
export async function readContext(
  source: ByteSource,
  decoder: Decoder,
  options: InputOptions = {},
): Promise<Uint8Array> {
  const input = await open(source, decoder, { ...options, range: undefined, allocate: undefined }, (blocks) => blocks);
  const context = new ByteList();
  for await (const { elements } of input.blocks) if (elements) context.append(elements.context);
  return context.take();
}

type ContextStep = (blocks: AsyncIterable<Block>) => AsyncIterable<Block>;

async function open(
  source: ByteSource,
  decoder: Decoder,
  options: InputOptions,
  contextStep: ContextStep,
): Promise<Input> {
  const { file, framing: named = "auto", confluent = false, onError = decoder.options.onError } = options;
  const subject = { layout: modelOf(decoder.schema, decoder.message), confluent };
  const bytes = await openBytes(source, options.from ? { ...options, compression: "none" } : options);
  try {
    if (named !== "auto") checkFraming(named);
    const framing = named === "auto" ? await detectFraming(bytes, subject) : named;
    const sample = await bytes.peek(SAMPLE_BYTES);
    const guessed = named === "auto" && framing === "message" && !confluent;
    const hints = (): string => hintsFor(sample, framing, subject);
    if (guessed) new RecurrenceWatch(subject.layout, file, hints).addAll(sample.data);
    const watch = guessed ? new RecurrenceWatch(subject.layout, file, hints) : undefined;
    const elements = framing === "message" && !confluent ? elementOptions(decoder, subject.layout, watch) : undefined;
    const needsContext = elements !== undefined && splitOf(decoder)?.contextFields.length !== 0;
    const isRecord = recordTest(elements?.type ?? subject.layout);
    const settings: BlockOptions = { ...options, onError, elements, isRecord };
    let blocks: AsyncIterable<Block> = readBlocks(bytes, framing, settings);
    if (framing === "text") blocks = textBlocks(blocks, decoder, onError);
    else if (needsContext) blocks = contextStep(blocks);
    else if (watch && !elements) blocks = watched(blocks, watch);
    const explain = (error: unknown): unknown => {
      const aboutData = error instanceof WirecolError && (error.kind === "data" || error.kind === "limit");
      if (!aboutData || explained.has(error) || error.record === undefined) return error;
      const better = new WirecolError(error.kind, error.reason + hints(), error.place);
      explained.add(better);
      return better;
    };
    const { compression } = bytes;
    return { file, framing, compression, needsContext, sample, blocks, explain, close: () => bytes.close() };
  } catch (error) {
    await bytes.close();
    throw error;
  }
}

/** Looks at more and more of the input until the choice is settled. */
async function detectFraming(bytes: ByteStream, subject: Subject): Promise<Framing> {
  const place = { file: bytes.file };
  for (let length = TELLING_BYTES, atLeast = 1; ; ) {
    const sample = await bytes.peek(length, atLeast);
    const { framings, settled } = chooseFraming(sample, subject);
    atLeast = sample.data.length + 1;
    if (!settled && atLeast <= MAX_AUTO_BYTES) {
      if (atLeast > length) length *= 16;
      continue;
    }
    if (framings.length === 1) return framings[0];
    const type = subject.layout.desc.typeName;
    const reason =
      framings.length > 1
        ? `The input reads as ${type} in ways that give different rows: --framing ${framings.join(" or --framing ")}. Name one.`
        : `No framing makes ${type} records of the input.${hintsFor(sample, null, subject) || " Name one with --framing to see where it fails."}`;
    throw new WirecolError("data", reason, place);
  }
}

async function* watched(blocks: AsyncIterable<Block>, watch: RecurrenceWatch): AsyncGenerator<Block> {
  for await (const block of blocks) {
    watch.addAll(block.records.data);
    yield block;
  }
}
