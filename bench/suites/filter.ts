import { rmSync, statSync } from "node:fs";
import { converting, DISTINCT_BYTES, delimitedFile, save } from "../command.ts";
import { type Contender, measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { clickHouse, hasClickHouse, inserting } from "../peers/clickhouse.ts";
import { flat } from "../workloads/generated.ts";
import type { Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

const INPUT_BYTES = 300_000_000;

interface Job {
  /** The same in both languages. */
  readonly where?: string;
  /** Each column as wirecol and as ClickHouse spell it. Default: every field. */
  readonly columns?: readonly (readonly [name: string, ours: string, theirs: string])[];
}

const COMPUTED: Job["columns"] = [
  ["event", "id", "id"],
  ["token_hex", "hex(token)", "lower(hex(token))"],
  ["time", "timestamp(time_ms, 'ms')", "fromUnixTimestamp64Milli(time_ms, 'UTC')"],
  ["work", "latency * size", "toInt64(latency * size)"],
  ["gross", "price * 1.2", "price * 1.2"],
];

function queryOutput(output: string, result: string): number {
  return Number(clickHouse(`SELECT ${result} FROM file('${output}', 'Parquet')`).result);
}

/** ClickHouse reads the output back, and hashes every value of every row. Times may be in any unit. */
function digestOf(output: string, { columns }: Job): number {
  if (!hasClickHouse) return 0;
  const values = columns ? "* REPLACE (toUnixTimestamp64Nano(time) AS time)" : "*";
  return queryOutput(output, `toUInt32(sum(cityHash64(${values})))`);
}

function flagsOf({ where, columns = [] }: Job): string[] {
  return [...(where ? ["--where", where] : []), ...columns.flatMap(([name, ours]) => ["-f", `${ours} as ${name}`])];
}

function queryOf({ where, columns }: Job, input: string): string {
  const selected = columns?.map(([name, , theirs]) => `${theirs} AS ${name}`).join(", ") ?? "*";
  return `SELECT ${selected} FROM file('${input}', 'Protobuf') ${where ? `WHERE ${where}` : ""}`;
}

async function race(workload: Workload, job: Job, rival: "ClickHouse" | "no filter"): Promise<Result> {
  const [input, proto] = [delimitedFile(workload, INPUT_BYTES), save("bench.proto", workload.proto)];
  const output = scratchFile("output.parquet");
  const args = [input, "-s", proto, "-m", workload.message];
  const digest = (path: string): number => digestOf(path, job);
  const contenders: Contender[] = [converting("wirecol", [...args, ...flagsOf(job)], output, digest)];
  const notes: Record<string, string> = {};
  if (hasClickHouse) notes["Rows written"] = queryOutput(output, "count()").toLocaleString("en-US");

  if (rival === "no filter") contenders.push(converting(rival, args, output, digest));
  else if (hasClickHouse)
    contenders.push(inserting(queryOf(job, input), proto, workload.message, output, "Parquet", digest));
  const result = await measure(statSync(input).size, contenders, PROCESS_ROUNDS);
  rmSync(output);
  if (rival === "no filter") {
    const [filtered, plain] = result.seconds.values();
    notes["Time added by the filter"] = `${(100 * (filtered / plain - 1)).toFixed(0)}%`;
  }
  return { ...result, notes };
}

export const filter: Suite = {
  title: "convert 300 MB of flat events to Parquet, with filters and functions",
  rivals: ["ClickHouse"],
  *races() {
    const events = flat(DISTINCT_BYTES);
    yield { name: "Keep 1%, by a number", run: () => race(events, { where: "shard = 7" }, "ClickHouse") };
    yield { name: "Keep 1%, by text", run: () => race(events, { where: "country = 'CO'" }, "ClickHouse") };
    yield { name: "Keep everything", run: () => race(events, { where: "shard > 0" }, "no filter") };
    yield { name: "Computed columns", run: () => race(events, { columns: COMPUTED }, "ClickHouse") };
  },
};
