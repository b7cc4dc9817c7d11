import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { node } from "../command.ts";
import type { Contender } from "../measure.ts";

/** Where bench/install-peers.sh puts ClickHouse's own embedded build. */
const CHDB = resolve(".cache/chdb/node_modules/chdb");

export const hasClickHouse = existsSync(CHDB);

/** Runs one query in a new process. The seconds are those of the query alone. */
export function clickHouse(query: string): { result: string; seconds: number } {
  const script = `
    const session = new (require(process.argv[1]).Session)();
    session.query("SELECT 1");
    const start = performance.now();
    const result = session.query(process.argv[2], "CSV");
    console.log(JSON.stringify({ result, seconds: (performance.now() - start) / 1000 }));
    session.cleanup();`;
  return JSON.parse(node(["--eval", script, CHDB, query]));
}

/** Arrow is uncompressed on both sides. For Parquet, ClickHouse is given Snappy, which wirecol uses where it pays. */
const SETTINGS = "output_format_arrow_compression_method = 'none', output_format_parquet_compression_method = 'snappy'";

/** ClickHouse as a contender that writes the result of a query on protobuf. It runs once now, and leaves its output. */
export function inserting(
  query: string,
  proto: string,
  message: string,
  output: string,
  format: string,
  digest: (output: string) => number,
): Contender {
  const insert = `INSERT INTO FUNCTION file('${output}', '${format}') ${query}
    SETTINGS format_schema = '${proto}:${message.split(".").pop()}', ${SETTINGS}`;
  const seconds = (): number => {
    rmSync(output, { force: true });
    return clickHouse(insert).seconds;
  };
  const checkedSeconds = seconds();
  return { name: "ClickHouse", digest: digest(output), checkedSeconds, seconds };
}
