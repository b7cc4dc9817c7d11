/** The formats of tables, each told by its content. */
import { findForeignFormat } from "../detect/foreign-formats.ts";
import { FIRST_SAMPLE_BYTES } from "../detect/thresholds.ts";
import type { ByteStream } from "../framing/types.ts";
import { looksLikeCsv, looksLikeJson } from "../tables/sniff.ts";
import type { TableFormat, TableOpener } from "../tables/types.ts";

interface TableEntry {
  /** As it follows "It is". */
  readonly name: string;
  load(): Promise<TableOpener>;
}

export const TABLE_FORMATS: Readonly<Record<TableFormat, TableEntry>> = {
  parquet: { name: "a Parquet file", load: async () => (await import("../tables/parquet.ts")).openParquet },
  arrow: { name: "an Arrow file", load: async () => (await import("../tables/arrow.ts")).openArrow },
  jsonl: { name: "a JSONL file", load: async () => (await import("../tables/jsonl.ts")).openJsonl },
  csv: { name: "a CSV file", load: async () => (await import("../tables/csv.ts")).openCsv },
};

export async function findTableFormat(bytes: ByteStream): Promise<TableFormat | undefined> {
  const sample = await bytes.peek(16 * FIRST_SAMPLE_BYTES, FIRST_SAMPLE_BYTES);
  const readAs = findForeignFormat(sample)?.readAs;
  if (readAs === "parquet" || readAs === "arrow") return readAs;
  if (looksLikeJson(sample.data)) return "jsonl";
  return looksLikeCsv(sample.data) ? "csv" : undefined;
}
