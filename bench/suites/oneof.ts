import { rmSync } from "node:fs";
import { convertingLikeSample, repeatedFile, save, schemaFlags } from "../command.ts";
import { measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { oneofArms } from "../workloads/generated.ts";
import { BATCH_BYTES, batchesOf, delimited, pack, type Workload } from "../workloads/workload.ts";
import { decoding } from "./decode.ts";
import type { Suite } from "./suite.ts";

const ARMS = [5, 50, 500];
const RECORDS = 200_000;
/** Enough that the start of the process does not hide the cost of a row. */
const COPIES = 15;

function throughDecode(workloads: readonly Workload[]): Promise<Result> {
  return measure(
    0,
    workloads.map((workload) =>
      decoding(workload.name, workload, batchesOf(workload.records(), BATCH_BYTES).map(pack)),
    ),
  );
}

async function throughConvert(workloads: readonly Workload[]): Promise<Result> {
  const output = scratchFile("output.jsonl");
  const contenders = workloads.map((workload) => {
    const bytes = delimited(workload.records());
    const [sample, input] = [save("sample", bytes), repeatedFile(workload.name, bytes, COPIES)];
    return convertingLikeSample(workload.name, sample, input, schemaFlags(workload), output);
  });
  const result = await measure(0, contenders, PROCESS_ROUNDS);
  for (const path of [output, ...workloads.map(({ name }) => scratchFile(name))]) rmSync(path);
  return result;
}

export const oneof: Suite = {
  title: "A oneof of message arms: decode and a look at 200,000 records, convert of 3 million",
  subject: "500 arms",
  rivals: ["5 arms"],
  unit: "ms",
  *races() {
    for (const occur of ["5", "all"]) {
      const workloads = ARMS.map((arms) => oneofArms(arms, occur === "all" ? arms : 5, RECORDS));
      yield { name: `decode, ${occur} arms occur`, run: () => throughDecode(workloads) };
      yield { name: `convert to jsonl, ${occur} arms occur`, run: () => throughConvert(workloads) };
    }
  },
};
