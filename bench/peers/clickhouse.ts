import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { node } from "../command.ts";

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
