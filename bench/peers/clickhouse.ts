import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** Where bench/install-peers.sh puts ClickHouse's own embedded build. */
const CHDB = resolve(".cache/chdb/node_modules/chdb");

export const hasClickHouse = existsSync(CHDB);

/** The arguments for Node that run one query and print its result and the seconds that the query itself took. */
export function clickHouseArguments(query: string): string[] {
  const script = `
    const session = new (require(process.argv[1]).Session)();
    session.query("SELECT 1");
    const start = performance.now();
    const result = session.query(process.argv[2], "CSV");
    console.log(JSON.stringify({ result, seconds: (performance.now() - start) / 1000 }));
    session.cleanup();`;
  return ["--eval", script, CHDB, query];
}
