import { rmSync, statSync } from "node:fs";
import { delimitedFile, node, save, timeConvert } from "../command.ts";
import { type Contender, type Race, race, scratchFile } from "../measure.ts";
import { clickHouseArguments, hasClickHouse } from "../peers/clickhouse.ts";
import { flat, packed } from "../workloads/generated.ts";
import type { Suite } from "./suite.ts";

const FORMATS = { arrow: "Arrow", parquet: "Parquet", csv: "CSVWithNames", jsonl: "JSONEachRow" } as const;
type Format = keyof typeof FORMATS;

/** Arrow is uncompressed on both sides. For Parquet, ClickHouse is given Snappy, which wirecol uses where it pays. */
const SETTINGS = "output_format_arrow_compression_method = 'none', output_format_parquet_compression_method = 'snappy'";
const DISTINCT_BYTES = 40_000_000;

const INPUTS = [
  { make: flat, times: 9, checksum: "toUInt64(id) + toUInt64(trace) + toInt64(delta) + length(url)" },
  { make: packed, times: 5, checksum: "toUInt64(id) + arraySum(arrayMap(x -> toUInt64(x), assumeNotNull(tokens)))" },
];

function clickHouse(query: string): { result: string; seconds: number } {
  return JSON.parse(node(clickHouseArguments(query)));
}

async function* races(formats: readonly Format[]): AsyncIterable<Race> {
  for (const { make, times, checksum } of INPUTS) {
    const workload = make(DISTINCT_BYTES);
    const input = delimitedFile(workload, times);
    const proto = save("bench.proto", workload.proto as string);
    for (const format of formats) {
      const output = scratchFile(`output.${format}`);
      const sizes: number[] = [];
      const contender = (name: string, seconds: () => number): Contender => {
        seconds();
        sizes.push(statSync(output).size);
        // ClickHouse reads both outputs back. Text has no types, so it is told those of the checksum's columns.
        const structure = format === "csv" || format === "jsonl" ? textStructure(workload.message) : "auto";
        const source = `file('${output}', '${FORMATS[format]}', '${structure}')`;
        const digest = hasClickHouse
          ? Number(clickHouse(`SELECT toUInt32(count() + sum(${checksum})) FROM ${source}`).result)
          : 0;
        return { name, digest, seconds };
      };
      const ours = contender("wirecol", () => timeConvert([input, "-s", proto, "-m", workload.message], output));
      const insert = `INSERT INTO FUNCTION file('${output}', '${FORMATS[format]}')
        SELECT * FROM file('${input}', 'Protobuf') SETTINGS format_schema = '${proto}:${workload.message.split(".").pop()}', ${SETTINGS}`;
      const timeInsert = (): number => {
        rmSync(output, { force: true });
        return clickHouse(insert).seconds;
      };
      const theirs = hasClickHouse ? [contender("ClickHouse", timeInsert)] : [];
      const size = hasClickHouse ? `, file ${(sizes[0] / sizes[1]).toFixed(2)} times the size` : "";
      yield race(`${workload.name} to ${format}${size}`, statSync(input).size, [ours, ...theirs], 3);
      rmSync(output);
    }
  }
}

function textStructure(message: string): string {
  return message === "bench.Event"
    ? "id Int64, trace UInt64, delta Int32, url String"
    : "id Int64, tokens Array(Int32)";
}

export const columnar: Suite = {
  title: "convert to Arrow and Parquet",
  rival: "ClickHouse",
  mean: true,
  races: () => races(["arrow", "parquet"]),
};
export const text: Suite = {
  title: "convert to CSV and JSONL",
  rival: "ClickHouse",
  races: () => races(["csv", "jsonl"]),
};
