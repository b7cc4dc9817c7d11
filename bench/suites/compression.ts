import { rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { converting, DISTINCT_BYTES, hasZstd, repeatedFile, schemaFlags, zstd } from "../command.ts";
import { fileChecksum } from "../digest.ts";
import { measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { flat } from "../workloads/generated.ts";
import { delimited, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

const COPIES = 7;

/** Both formats allow one stream after another, so the records are compressed once and the result is repeated. */
async function zstdAgainstGzip(workload: Workload): Promise<Result> {
  const [bytes, output] = [delimited(workload.records()), scratchFile("output.arrow")];
  const inputs = { ...(hasZstd ? { zstd: zstd(bytes) } : {}), gzip: gzipSync(bytes), uncompressed: bytes };
  const paths = Object.entries(inputs).map(([name, content]) => repeatedFile(name, content, COPIES));
  const contenders = Object.keys(inputs).map((name, index) =>
    converting(name, [paths[index], ...schemaFlags(workload)], output, fileChecksum),
  );
  const result = await measure(bytes.length * COPIES, contenders, PROCESS_ROUNDS);
  for (const path of [...paths, output]) rmSync(path);
  return result;
}

export const compression: Suite = {
  title: "convert compressed input, 300 MB when uncompressed",
  subject: "zstd",
  rivals: ["gzip"],
  *races() {
    const workload = flat(DISTINCT_BYTES);
    yield { name: `${workload.name} to arrow, from zstd and gzip`, run: () => zstdAgainstGzip(workload) };
  },
};
