/** `npm run bench -- [suite]... [--chart file.svg]` prints each suite's results as a Markdown table. */
import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import type { Race } from "./measure.ts";
import { hasClickHouse } from "./peers/clickhouse.ts";
import { hasPython, stopPython } from "./peers/python.ts";
import { chart, table } from "./report.ts";
import * as convert from "./suites/convert.ts";
import { cursor } from "./suites/cursor.ts";
import * as decode from "./suites/decode.ts";
import { features } from "./suites/features.ts";
import { startup } from "./suites/startup.ts";
import type { Suite } from "./suites/suite.ts";
import { tensors } from "./suites/tensors.ts";
import { threads } from "./suites/threads.ts";

const { selection, small, rows, unusual } = decode;
const SUITES: Record<string, Suite> = {
  decode: decode.decode,
  unusual,
  selection,
  small,
  rows,
  cursor,
  tensors,
  ...convert,
  threads,
  startup,
  features,
};

const { positionals, values } = parseArgs({ allowPositionals: true, options: { chart: { type: "string" } } });
const unknown = positionals.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(2);
}
if (!hasPython || !hasClickHouse) console.error("To add upb, TensorFlow and ClickHouse, run bench/install-peers.sh.");

console.log(`${cpus().length} cores of ${cpus()[0].model.trim()}, Node ${process.versions.node}\n`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
  const races: Race[] = [];
  for await (const race of SUITES[name].races()) races.push(race);
  console.log(table(SUITES[name], races));
  if (name === "decode" && values.chart && hasPython) writeFileSync(values.chart, chart(SUITES[name], races));
}
stopPython();
