import { copyFileSync, rmSync, statSync } from "node:fs";
import { converting, DISTINCT_BYTES, delimitedFile, save, sizeRatio } from "../command.ts";
import { type Contender, measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { clickHouse, hasClickHouse, inserting } from "../peers/clickhouse.ts";
import { figure } from "../report.ts";
import { flat, nested, oneByteVarints, packed } from "../workloads/generated.ts";
import type { Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

/** ClickHouse's name for each format. */
const FORMATS = { arrow: "Arrow", parquet: "Parquet", csv: "CSVWithNames", jsonl: "JSONEachRow" } as const;
type Format = keyof typeof FORMATS;

const INPUT_BYTES = 300_000_000;

/** ClickHouse reads both outputs back, and sums `checksum` over the rows. Text has no types, so it is given `columns`. */
interface Check {
  readonly checksum: string;
  readonly columns: string;
}

const listSum = (column: string): string => `arraySum(arrayMap(x -> toUInt64(x), assumeNotNull(${column})))`;
/** In CSV the two spell messages and 64-bit elements differently, but with the same digits. */
const nines = (column: string): string => `countSubstrings(toString(${column}), '9')`;

const INPUTS: [make: (bytes: number) => Workload, check: Check][] = [
  [
    flat,
    { checksum: "toUInt64(trace) + toInt64(delta) + length(url)", columns: "trace UInt64, delta Int32, url String" },
  ],
  [packed, { checksum: listSum("tokens"), columns: "tokens Array(Int32)" }],
  [nested, { checksum: nines("items"), columns: "items String" }],
  [
    oneByteVarints,
    { checksum: `${listSum("levels")} + ${nines("counts")}`, columns: "levels Array(Int32), counts String" },
  ],
];

function readBack(output: string, format: Format, { checksum, columns }: Check): number {
  if (!hasClickHouse) return 0;
  const structure = format === "csv" || format === "jsonl" ? `id Int64, ${columns}` : "auto";
  const source = `file('${output}', '${FORMATS[format]}', '${structure}')`;
  return Number(clickHouse(`SELECT toUInt32(count() + sum(toUInt64(id) + ${checksum})) FROM ${source}`).result);
}

function plainCopySeconds(path: string): number {
  const copy = scratchFile("copy");
  const once = (): number => {
    const start = performance.now();
    copyFileSync(path, copy);
    const seconds = (performance.now() - start) / 1000;
    rmSync(copy);
    return seconds;
  };
  return Math.min(once(), once());
}

async function againstClickHouse(workload: Workload, format: Format, check: Check): Promise<Result> {
  const [input, proto] = [delimitedFile(workload, INPUT_BYTES), save("bench.proto", workload.proto)];
  const output = scratchFile(`output.${format}`);
  const ours = converting("wirecol", [input, "-s", proto, "-m", workload.message], output, () =>
    readBack(output, format, check),
  );
  const copy = plainCopySeconds(output);
  const sizes = [statSync(output).size];
  const contenders: Contender[] = [ours];
  if (hasClickHouse) {
    const query = `SELECT * FROM file('${input}', 'Protobuf')`;
    const digest = (): number => readBack(output, format, check);
    contenders.push(inserting(query, proto, workload.message, output, FORMATS[format], digest));
    sizes.push(statSync(output).size);
  }
  const result = await measure(statSync(input).size, contenders, PROCESS_ROUNDS);
  rmSync(output);
  const notes = {
    ...(hasClickHouse ? sizeRatio(sizes[0], sizes[1]) : {}),
    "wirecol, ms": figure((result.seconds.get("wirecol") as number) * 1000),
    "Copy of its output, ms": figure(copy * 1000),
  };
  return { ...result, notes };
}

export const convert: Suite = {
  title: "convert, 300 MB",
  rivals: ["ClickHouse"],
  *races() {
    for (const [make, check] of INPUTS) {
      const workload = make(DISTINCT_BYTES);
      for (const format of Object.keys(FORMATS) as Format[]) {
        yield {
          name: `${workload.name} to ${format}`,
          group: format,
          run: () => againstClickHouse(workload, format, check),
        };
      }
    }
  },
};
