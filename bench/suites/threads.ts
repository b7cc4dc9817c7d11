import { rmSync, statSync } from "node:fs";
import { converting, DISTINCT_BYTES, delimitedFile, schemaFlags } from "../command.ts";
import { fileChecksum } from "../digest.ts";
import { measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { flat } from "../workloads/generated.ts";
import type { Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

/** The output is the same to the byte on any number of threads. */
async function twoAgainstOne(workload: Workload, format: string): Promise<Result> {
  const [input, output] = [delimitedFile(workload, 400_000_000), scratchFile(`output.${format}`)];
  const contenders = ["2", "1"].map((count) =>
    converting(`--threads ${count}`, [input, ...schemaFlags(workload), "--threads", count], output, fileChecksum),
  );
  return measure(statSync(input).size, contenders, PROCESS_ROUNDS).finally(() => rmSync(output));
}

export const threads: Suite = {
  title: "convert on two threads and on one, 400 MB",
  subject: "--threads 2",
  rivals: ["--threads 1"],
  *races() {
    const workload = flat(DISTINCT_BYTES);
    for (const format of ["parquet", "jsonl"]) {
      yield { name: `${workload.name} to ${format}, by threads`, run: () => twoAgainstOne(workload, format) };
    }
  },
};
