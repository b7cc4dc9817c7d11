import { rmSync } from "node:fs";
import { Batch, binary, Column, tableFromColumns, tableToIPC } from "@uwdata/flechette";
import { convertingLikeSample, DISTINCT_BYTES, repeatedFile, save, schemaFlags } from "../command.ts";
import { measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { flat } from "../workloads/generated.ts";
import { delimited, pack, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

const COPIES = 7;
/** The most rows that pyarrow's Feather writer puts in a record batch. */
const BATCH_ROWS = 2 ** 16;

/** An Arrow file whose one column, `payload`, has the records so many times over. */
function arrowFile(records: readonly Uint8Array[], copies: number): Uint8Array {
  const batches: Batch<Uint8Array>[] = [];
  for (let from = 0; from < records.length; from += BATCH_ROWS) {
    const { data, offsets } = pack(records.slice(from, from + BATCH_ROWS));
    batches.push(
      new Batch({
        type: binary(),
        length: offsets.length - 1,
        nullCount: 0,
        validity: new Uint8Array(0),
        offsets,
        values: data,
      }),
    );
  }
  const payload = new Column(Array.from({ length: copies }, () => batches).flat(), binary());
  return tableToIPC(tableFromColumns({ payload }), { format: "file" }) as Uint8Array;
}

async function columnAgainstDelimited(workload: Workload, format: string): Promise<Result> {
  const [records, flags, output] = [workload.records(), schemaFlags(workload), scratchFile(`output.${format}`)];
  const [bytes, few] = [delimited(records), records.slice(0, 10_000)];
  const tables = [save("sample.arrow", arrowFile(few, 1)), save("table.arrow", arrowFile(records, COPIES))] as const;
  const plain = [save("sample.bin", delimited(few)), repeatedFile("records.bin", bytes, COPIES)] as const;
  const contenders = [
    convertingLikeSample("wirecol", ...tables, [...flags, "--column", "payload"], output),
    convertingLikeSample("the same records, delimited", ...plain, flags, output),
  ];
  const result = await measure(bytes.length * COPIES, contenders, PROCESS_ROUNDS);
  for (const path of [...tables, ...plain, output]) rmSync(path);
  return result;
}

export const sources: Suite = {
  title: "convert records that are inside something",
  rivals: ["the same records, delimited"],
  *races() {
    const workload = flat(DISTINCT_BYTES);
    for (const format of ["arrow", "parquet"]) {
      const name = `${workload.name} to ${format}, from a binary column of an Arrow file, 300 MB`;
      yield { name, run: () => columnAgainstDelimited(workload, format) };
    }
  },
};
