import { linkSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { delimitedFile, schemaFlags, timeConvert } from "../command.ts";
import { type Contender, race, scratchFile } from "../measure.ts";
import { flat } from "../workloads/generated.ts";
import type { Suite } from "./suite.ts";

const FILE_BYTES = 40_000_000;

/** The output is the same to the byte on any number of threads, so its size stands for it. */
function converter(name: string, args: readonly string[], output: string): Contender {
  const seconds = (): number => timeConvert(args, output);
  seconds();
  return { name, digest: statSync(output).size, seconds };
}

export const threads: Suite = {
  title: "convert on all cores",
  rival: "--threads 1",
  async *races() {
    const workload = flat(FILE_BYTES);
    for (const count of [10, 75]) {
      const [one, folder] = [delimitedFile(workload, 1), scratchFile(`files-${count}`)];
      const bytes = count * statSync(one).size;
      mkdirSync(folder);
      for (let index = 0; index < count; index++) linkSync(one, join(folder, `${index}.bin`));
      const compare = (name: string, input: string, format: string): ReturnType<typeof race> => {
        const [args, output] = [[input, ...schemaFlags(workload)], scratchFile(`output.${format}`)];
        const contenders = [
          converter("wirecol", args, output),
          converter("--threads 1", [...args, "--threads", "1"], output),
        ];
        return race(`${Math.round(bytes / 1e8) * 100} MB in ${name}`, bytes, contenders, 2).finally(() =>
          rmSync(output),
        );
      };
      yield compare(`${count} files to Parquet`, folder, "parquet");
      rmSync(folder, { recursive: true });
      yield compare("one file to JSONL", delimitedFile(workload, count), "jsonl");
    }
  },
};
