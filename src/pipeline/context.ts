/** The first pass over one message that is read by elements, which gathers the other fields that its rows depend on. */
import { type DecodedRun, decodeRun, splitOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { WirecolError } from "../errors.ts";
import { ByteList } from "../framing/bytes.ts";
import type { Block, Damage } from "../framing/types.ts";
import { FieldCursor } from "../wire/cursor.ts";
import type { Job } from "./job.ts";
import { checksWireTypes } from "./rules.ts";

/** Returns every occurrence of the context fields, tags included. It throws if skipping would spoil every row. */
export async function readContext(
  blocks: AsyncIterable<Block>,
  decoder: Decoder,
  { options }: Job,
): Promise<Uint8Array> {
  const gathered = new ByteList();
  const damage: (Pick<Damage, "reason" | "offset"> & { record: number })[] = [];
  let file: string | undefined;
  for await (const block of blocks) {
    file = block.file;
    if (block.elements) gathered.append(block.elements.context);
    const [first] = block.damage;
    if (first && damage.length === 0) damage.push({ ...first, record: block.firstRecord + first.index });
  }
  const context = gathered.take();

  const error = contextError(context, decoder, options);
  if (error) {
    const { message, path, advice } = error;
    throw new WirecolError("data", `${message} Every row depends on this field.`, { file, path }, { advice });
  }
  for (const { reason, offset, record } of options.onError === "skip" ? damage : []) {
    const lost = lostField(context, decoder, record === 0);
    if (lost)
      throw new WirecolError("data", `${reason} Every row depends on "${lost}", which may be lost with it.`, {
        file,
        offset,
      });
  }
  return context;
}

export function contextError(
  context: Uint8Array,
  decoder: Decoder,
  options: Job["options"],
): DecodedRun["errors"][number] | undefined {
  if (context.length === 0) return undefined;
  const records = { data: context, starts: Int32Array.of(0), ends: Int32Array.of(context.length) };
  const run = { maxBytes: Infinity, stopAtError: true, strictWireTypes: checksWireTypes(options) };
  return decodeRun(decoder, records, run).errors[0];
}

/** A context field that was not found and may have been in the damage. Writers go in order of field number. */
function lostField(context: Uint8Array, decoder: Decoder, damageIsFirst: boolean): string | undefined {
  const { fieldNumber = 0, contextFields = [] } = splitOf(decoder) ?? {};
  const found = new Set(Array.from(new FieldCursor(context), ({ id }) => id));
  const lost = contextFields.find((number) => !found.has(number) && (damageIsFirst || number > fieldNumber));
  return lost === undefined
    ? undefined
    : (decoder.message.fields.find(({ number }) => number === lost)?.name ?? `${lost}`);
}
