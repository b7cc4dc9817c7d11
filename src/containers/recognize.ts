/** Looks again at an input that no byte framing reads, since it may be a container. */
import { findForeignFormat } from "../detect/foreign-formats.ts";
import { FIRST_SAMPLE_BYTES } from "../detect/thresholds.ts";
import type { Refusal } from "../detect/wrong-type.ts";
import { WirecolError } from "../errors.ts";
import type { ContainerFraming } from "../framing/names.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ByteStream } from "../framing/types.ts";
import type { DeclaredMessage } from "../schema/model.ts";
import type { ReaderInput, TableFormat, TableReader } from "../tables/types.ts";
import { holdsBlobs } from "./blobs.ts";
import { listColumns } from "./column.ts";
import { fits, isSpelt, trySpellings } from "./spelling.ts";
import { findTableFormat, TABLE_FORMATS } from "./table-formats.ts";

const SAMPLE_BYTES = 2 ** 20;

const JSON_NEEDS_SCHEMA: Refusal = {
  reason: "It is JSON, not the binary wire format.",
  advice: [{ purpose: "If it is ProtoJSON, name its type", options: { schema: null, message: null } }],
};

/**
 * The framing that reads the input, or a better refusal than the detector's, or `undefined`. If it gives a framing or
 * nothing, it has only peeked.
 */
export async function recognize(
  input: ReaderInput,
  type: DeclaredMessage | null,
): Promise<ContainerFraming | Refusal | undefined> {
  const { bytes } = input;
  const foreign = findForeignFormat(await bytes.peek(FIRST_SAMPLE_BYTES));
  if (foreign?.readAs === "mcap") return foreign.verified ? "mcap" : undefined;
  if (foreign?.verified && !foreign.readAs) return undefined;
  const format = await findTableFormat(bytes);
  if (!format) return undefined;

  const isText = format === "csv" || format === "jsonl";
  if (!isText && !foreign?.verified) return undefined;
  const { table, likely } = await examine(format, isText ? await startOf(bytes) : input, type).catch(
    (error: unknown) => {
      if (isText && error instanceof WirecolError) return { table: undefined, likely: [] };
      throw error;
    },
  );
  // ProtoJSON spells a bytes field in base64 too, but has no key that its type lacks.
  const isProtoJson = format === "jsonl" && type && table?.fields.every(({ name }) => isKeyOf(type, name));
  const { name } = TABLE_FORMATS[format];
  if (likely.length > 0 && !isProtoJson) {
    const advice = likely.map((column) => ({ purpose: "To read the messages in its column", options: { column } }));
    return { reason: `It is a table: ${name}.`, advice };
  }
  if (format === "jsonl") return type ? "json" : JSON_NEEDS_SCHEMA;
  if (isText || !table) return undefined;
  const advice = [{ purpose: "If one holds messages, name it", options: { column: null } }];
  return { reason: `It is a table: ${name}. ${listColumns(table.fields)}`, advice };
}

function isKeyOf({ desc }: DeclaredMessage, key: string): boolean {
  return key.startsWith("[") || desc.fields.some(({ name, jsonName }) => key === name || key === jsonName);
}

/** The first whole lines, as an input of their own. */
async function startOf(bytes: ByteStream): Promise<ReaderInput> {
  const { data, complete } = await bytes.peek(SAMPLE_BYTES);
  const lines = complete ? data : data.subarray(0, data.lastIndexOf(0x0a) + 1 || data.length);
  return {
    bytes: new SourceStream(lines, {}),
    seekable: async () => ({ size: lines.length, open: (offset) => lines.subarray(offset) }),
  };
}

/** Finds the columns whose first cells are messages of the type, the one with the most known bytes first. */
async function examine(
  format: TableFormat,
  input: ReaderInput,
  type: DeclaredMessage | null,
): Promise<{ table: TableReader; likely: string[] }> {
  const table = await (await TABLE_FORMATS[format].load())(input, { batchBytes: SAMPLE_BYTES });
  const indexes = table.fields.flatMap((field, index) => (holdsBlobs(field.type) ? index : []));
  for await (const { columns, bad } of indexes.length > 0 ? table.batches(indexes) : []) {
    const found = columns.flatMap((column, place) => {
      const [trial] = trySpellings(column, bad, type);
      return trial && isSpelt(trial) && fits(trial) ? { ...trial, name: table.fields[indexes[place]].name } : [];
    });
    found.sort((a, b) => b.known - a.known);
    return { table, likely: found.filter(({ known }) => known >= found[0].known / 2).map(({ name }) => name) };
  }
  return { table, likely: [] };
}
