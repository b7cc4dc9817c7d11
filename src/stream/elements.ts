/** One huge message, read an element at a time. */
import { decodeRun, splitOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import { ByteList } from "../framing/bytes.ts";
import type { Block, ElementOptions } from "../framing/types.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import { fieldFor } from "../schema/model.ts";
import type { RecurrenceWatch } from "./recurrence.ts";
import type { InputOptions } from "./types.ts";

/** Tells the framing what the decoder needs of each top-level field. `type` is that of the elements. */
export function elementOptions(
  decoder: Decoder,
  layout: DeclaredMessage,
  watch?: RecurrenceWatch,
): (ElementOptions & { readonly type?: DeclaredMessage }) | undefined {
  const split = splitOf(decoder);
  if (!split) return undefined;
  const list = layout.field(split.fieldNumber);
  return {
    roleOf: (fieldNumber, wireType) => {
      if (!fieldFor(layout, fieldNumber, wireType)) return "unknown";
      if (fieldNumber === split.fieldNumber) return "element";
      return split.contextFields.includes(fieldNumber) ? "context" : "other";
    },
    messages: !!list?.message,
    type: list?.type === "message" ? (list.message ?? undefined) : undefined,
    onField: watch && ((fieldNumber, wireType, offset) => watch.add(fieldNumber, wireType, offset)),
  };
}

/** Gives each block the whole context. Where that is not known yet, the blocks wait for the end of the input. */
export async function* withContext(
  blocks: AsyncIterable<Block>,
  decoder: Decoder,
  options: InputOptions,
): AsyncGenerator<Block> {
  const { file, range, from } = options;
  let { context } = options;
  let ready: AsyncIterable<Block> | Iterable<Block> = blocks;
  if (!context) {
    if (range || from) throw new WirecolError("argument", "A part of this message cannot be read without its context.");
    const held: Block[] = [];
    const gathered = new ByteList();
    for await (const block of blocks) {
      held.push(block);
      if (block.elements) gathered.append(block.elements.context);
    }
    context = gathered.take();
    ready = handOver(held);
  }
  checkContext(context, decoder, file);
  for await (const block of ready) yield { ...block, elements: block.elements && { ...block.elements, context } };
}

/** Lets go of each block as it is taken. */
function* handOver(blocks: Block[]): Generator<Block> {
  blocks.reverse();
  for (let block = blocks.pop(); block; block = blocks.pop()) yield block;
}

/** A fault here belongs to no element, and skipping it would spoil every row. */
function checkContext(context: Uint8Array, decoder: Decoder, file?: string): void {
  try {
    const none = { data: new Uint8Array(0), starts: new Int32Array(0), ends: new Int32Array(0) };
    decodeRun(decoder, none, {
      maxBytes: 0,
      stopAtError: true,
      strictWireTypes: false,
      elements: { firstIndex: 0, context },
    });
  } catch (error) {
    if (!(error instanceof WirecolError)) throw error;
    throw new WirecolError(error.kind, `${error.reason} Every row depends on this field.`, { file, path: error.path });
  }
}
