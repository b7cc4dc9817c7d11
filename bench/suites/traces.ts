import { rmSync, statSync } from "node:fs";
import { convertingLikeSample, repeatedFile, save, sizeRatio } from "../command.ts";
import { measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { chrome, ftrace } from "../workloads/real.ts";
import { trimmedSchema } from "../workloads/trimmed.ts";
import { delimited, FIELD_1, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

const INPUT_BYTES = 100_000_000;

async function wholeAgainstTrimmed(workload: Workload, format: string, flags: readonly string[]): Promise<Result> {
  const container = workload.message.replace(/\w+$/, "Trace");
  const trace = delimited(workload.records(), FIELD_1);
  const [sample, input] = [save("sample", trace), repeatedFile("trace", trace, Math.round(INPUT_BYTES / trace.length))];
  const schemas = [
    { name: "whole schema", schema: workload.schema, flags },
    { name: "trimmed schema", schema: trimmedSchema(workload, container), flags: [] },
  ];
  const outputs = schemas.map(({ name }) => scratchFile(`${name}.${format}`));
  const contenders = schemas.map(({ name, schema, flags }, index) => {
    const args = ["-s", save(`${name}.binpb`, schema.toDescriptorSet()), "-m", container, "--rows", "packet", ...flags];
    return convertingLikeSample(name, sample, input, args, outputs[index]);
  });
  const result = await measure(0, contenders, PROCESS_ROUNDS);
  const notes = sizeRatio(statSync(outputs[0]).size, statSync(outputs[1]).size);
  for (const path of [input, ...outputs]) rmSync(path);
  return { ...result, notes };
}

export const traces: Suite = {
  title: "convert 100 MB of a Perfetto trace by --rows packet",
  subject: "whole schema",
  rivals: ["trimmed schema"],
  unit: "ms",
  *races() {
    for (const trace of [chrome(), ftrace()]) {
      yield { name: `${trace.name} to jsonl`, run: () => wholeAgainstTrimmed(trace, "jsonl", []) };
      yield {
        name: `${trace.name} to parquet, --prune`,
        run: () => wholeAgainstTrimmed(trace, "parquet", ["--prune"]),
      };
    }
  },
};
