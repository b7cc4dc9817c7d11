/**
 * Parquet, a page of each wanted column at a time. parquet-wasm and hyparquet both hold a whole row group, and take
 * several times its size to do so.
 */
import { unchargedMemory } from "../columns/take.ts";
import { WirecolError } from "../errors.ts";
import { Fault } from "../formats/fault.ts";
import type { Seekable } from "./byte-cursor.ts";
import { assemble } from "./parquet/assemble.ts";
import { PageCodecs } from "./parquet/codecs.ts";
import { chunksOf, type RowGroup, readFooter } from "./parquet/footer.ts";
import { LeafReader, type LeafRows } from "./parquet/leaf-rows.ts";
import { PageReader } from "./parquet/pages.ts";
import { leavesOf, type Node } from "./parquet/schema.ts";
import { badBatch, faultIn, faultOf, inColumn, MAX_BATCH_ROWS, refuseUnsupported } from "./typed.ts";
import type { ReaderInput, TableBatch, TableOptions, TableReader } from "./types.ts";

interface Reading {
  readonly file: Seekable;
  readonly codecs: PageCodecs;
  readonly columns: readonly Node[];
  readonly batchBytes: number;
}

/** A batch of more leaves than this grows past its size. With fewer rows, its fixed costs would outweigh its values. */
const MAX_SHARES = 64;

export async function openParquet(input: ReaderInput, { batchBytes }: TableOptions): Promise<TableReader> {
  const file = await input.seekable();
  const footer = await readFooter(file).catch((error: unknown) => {
    throw new WirecolError("data", `The Parquet footer cannot be read: ${faultOf(error)}.`, { file: input.bytes.file });
  });
  return {
    fields: footer.columns.map(({ field }) => field),
    async *batches(indexes: readonly number[]): AsyncGenerator<TableBatch> {
      const columns = indexes.map((index) => footer.columns[index]);
      const fields = columns.map(({ field }) => field);
      refuseUnsupported(fields, input.bytes.file);
      const reading = { file, codecs: new PageCodecs(), columns, batchBytes };
      for (const [number, group] of footer.groups.entries()) {
        let left = group.numRows;
        try {
          for await (const batch of readGroup(reading, group)) {
            left -= batch.numRows;
            yield batch;
          }
        } catch (error) {
          const lost = left < group.numRows ? `the last ${left} of its ${group.numRows}` : `all its ${left}`;
          yield badBatch(fields, `Row group ${number} loses ${lost} rows: ${faultOf(error)}.`);
        }
      }
    },
  };
}

async function* readGroup({ file, codecs, columns, batchBytes }: Reading, group: RowGroup): AsyncGenerator<TableBatch> {
  const chunkOf = chunksOf(group);
  const leaves = [...new Set(columns)].flatMap((column) =>
    leavesOf(column).map((leaf) => {
      const chunk = inColumn(column.field, () => chunkOf(leaf));
      const reader = new LeafReader(leaf, new PageReader(file, codecs, leaf, chunk));
      return { field: column.field, leaf, reader, size: chunk.uncompressedSize + 1 };
    }),
  );
  // The largest is the likeliest to decide the number of rows, past which the others then need not look.
  leaves.sort((a, b) => b.size - a.size);
  const total = leaves.reduce((sum, { size }) => sum + size, 0);
  function checkEnd(): void {
    const longer = leaves.find(({ reader }) => !reader.isDone);
    if (longer) throw faultIn(longer.field, new Fault("it has more rows than its row group"));
  }
  if (group.numRows === 0) checkEnd();
  for (let left = group.numRows; left > 0; ) {
    let numRows = Math.min(left, MAX_BATCH_ROWS);
    for (const { field, reader, size } of leaves) {
      numRows = await reader
        .fill(numRows, batchBytes * Math.max(size / total, 1 / Math.min(leaves.length, MAX_SHARES)))
        .catch((error: unknown) => {
          throw faultIn(field, error);
        });
    }
    const memory = unchargedMemory();
    const rows = new Map<Node, LeafRows>(leaves.map(({ leaf, reader }) => [leaf, reader.take(numRows, memory)]));
    left -= numRows;
    if (left === 0) checkEnd();
    yield { numRows, columns: columns.map((column) => inColumn(column.field, () => assemble(column, rows))), bad: [] };
  }
}
