/** One column of a table as records, which carry the other columns. */
import { fullBitmap } from "../columns/bitmap.ts";
import type { Column, Field } from "../columns/types.ts";
import { startsAsText } from "../detect/text.ts";
import { WirecolError } from "../errors.ts";
import { modelOf } from "../schema/model.ts";
import { didYouMean } from "../suggest.ts";
import { utf16Of } from "../tables/sniff.ts";
import type { BadRow, ReaderInput } from "../tables/types.ts";
import { holdsBlobs, readBlobs, type Spelling } from "./blobs.ts";
import { fits, isSpelt, trySpellings } from "./spelling.ts";
import { findTableFormat, TABLE_FORMATS } from "./table-formats.ts";
import type { Container, ContainerOptions, RecordRun } from "./types.ts";

const LISTED_COLUMNS = 20;
const TEXT_SAMPLE_BYTES = 256;

export async function openColumn(input: ReaderInput, options: ContainerOptions): Promise<Container> {
  const { column: name = "", carried: earlier } = options;
  const { data, complete } = await input.bytes.peek(TEXT_SAMPLE_BYTES, TEXT_SAMPLE_BYTES);
  // Spark leaves such parts. With no rows, it has whatever columns are wanted.
  if (complete && data.length === 0) return { carried: earlier, describe: () => "an empty table", async *runs() {} };
  // A CSV file of one column looks like any text.
  const format = (await findTableFormat(input.bytes)) ?? (startsAsText(data) || utf16Of(data) ? "csv" : undefined);
  if (!format) {
    const advice = [{ purpose: "If it holds records and nothing else", options: { column: false } }];
    throw new WirecolError("data", "It is no Parquet, Arrow, CSV or JSONL table.", {}, { advice });
  }
  const asText: Field = { name, type: { kind: "string", validated: false }, nullable: true };
  const open = await TABLE_FORMATS[format].load();
  const table = await open(input, {
    batchBytes: options.blockBytes,
    column: name,
    fields: earlier && [...earlier.fields, asText],
  });
  const own = findColumn(table.fields, name);
  const fields = table.fields.filter((_, index) => index !== own);
  let spelling: Spelling | undefined = table.fields[own].type.kind === "string" ? options.spelling : "binary";

  async function* runs(wanted: readonly number[] = []): AsyncGenerator<RecordRun> {
    const indexes = [own, ...wanted.map((index) => (index < own ? index : index + 1))];
    for await (const batch of table.batches(indexes)) {
      const [blobs, ...columns] = batch.columns;
      spelling ??= chooseSpelling(blobs, batch.bad, options);
      const { records, bad } = readBlobs(blobs, spelling ?? "base64", batch.bad);
      const validity = blobs.validity ?? fullBitmap(blobs.length);
      yield { records, carried: { columns, validity }, lines: batch.lines, bad };
    }
  }
  return {
    carried: { fields, hasNullRecords: true },
    describe: () =>
      `the column ${name} of ${TABLE_FORMATS[format].name}${spelling && spelling !== "binary" ? `, in ${spelling}` : ""}`,
    runs,
  };
}

function findColumn(fields: readonly Field[], name: string): number {
  const index = fields.findIndex((field) => field.name === name);
  if (index >= 0 && holdsBlobs(fields[index].type)) return index;
  const names = fields.map((field) => field.name);
  const reason =
    index < 0
      ? `It has no column "${name}".${didYouMean(name, names)}`
      : `The column "${name}" holds ${fields[index].type.kind} values, which are neither binary nor text.`;
  throw new WirecolError("data", `${reason} ${listColumns(fields)}`);
}

export function listColumns(fields: readonly Field[]): string {
  const names = fields.slice(0, LISTED_COLUMNS).map(({ name }) => name);
  const more = fields.length > LISTED_COLUMNS ? ` and ${fields.length - LISTED_COLUMNS} more` : "";
  return `Its columns are: ${names.join(", ") || "none"}${more}.`;
}

/** `undefined` while the cells are all null or empty. */
function chooseSpelling(
  cells: Column,
  bad: readonly BadRow[],
  { type, column }: ContainerOptions,
): Spelling | undefined {
  const [best, other] = trySpellings(cells, bad, type ? modelOf(type.schema, type.message) : null);
  if (!best) return undefined;
  if (!isSpelt(best)) {
    const advice = [{ purpose: "To see where one fails, name it", options: { framing: "base64" } }];
    throw new WirecolError("data", `The text of the column "${column}" is neither base64 nor hex.`, {}, { advice });
  }
  if (type && fits(other) && other.sound === best.sound) {
    const advice = [best, other].map(({ spelling }) => ({ purpose: "Name one", options: { framing: spelling } }));
    const reason = `The column "${column}" reads as ${type.message.typeName} both in hex and in base64.`;
    throw new WirecolError("data", reason, {}, { advice });
  }
  return best.spelling;
}
