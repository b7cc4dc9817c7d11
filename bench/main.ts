/** `npm run bench -- [suite]... [--only text] [--chart file.svg]` prints each suite's results as a Markdown table. */
import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { hasClickHouse } from "./peers/clickhouse.ts";
import { hasPython, stopPython } from "./peers/python.ts";
import { chart, type Row, table } from "./report.ts";
import { archives } from "./suites/archives.ts";
import { compression } from "./suites/compression.ts";
import { convert } from "./suites/convert.ts";
import { cursor } from "./suites/cursor.ts";
import { decode, selection, small, unusual } from "./suites/decode.ts";
import { features } from "./suites/features.ts";
import { filter } from "./suites/filter.ts";
import { oneof } from "./suites/oneof.ts";
import { rows } from "./suites/rows.ts";
import { sources } from "./suites/sources.ts";
import { startup } from "./suites/startup.ts";
import type { Suite } from "./suites/suite.ts";
import { tensors } from "./suites/tensors.ts";
import { threads } from "./suites/threads.ts";
import { traces } from "./suites/traces.ts";

const SUITES: Record<string, Suite> = {
  decode,
  unusual,
  selection,
  small,
  rows,
  cursor,
  tensors,
  convert,
  filter,
  traces,
  oneof,
  threads,
  compression,
  archives,
  sources,
  startup,
  features,
};

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string", default: "" }, chart: { type: "string" } },
});

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

const unknown = positionals.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) fail(`There is no suite "${unknown}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
if (!hasPython || !hasClickHouse) console.error("To add upb, TensorFlow and ClickHouse, run bench/install-peers.sh.");

console.log(`${cpus().length} cores of ${cpus()[0].model.trim()}, Node ${process.versions.node}\n`);
const passedOver: string[] = [];
let ran = false;
for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
  const results: Row[] = [];
  for (const { run, ...race } of SUITES[name].races()) {
    if (race.name.toLowerCase().includes(values.only.toLowerCase()))
      results.push({ ...race, ...(await named(race.name, run)) });
    else passedOver.push(race.name);
  }
  if (results.length === 0) continue;
  ran = true;
  console.log(table(SUITES[name], results));
  if (name === "decode" && values.chart && hasPython) writeFileSync(values.chart, chart(SUITES[name], results));
}
stopPython();
if (!ran) fail(`No race has "${values.only}" in its name. There are:\n${passedOver.join("\n")}`);

function named<T>(name: string, run: () => Promise<T>): Promise<T> {
  return run().catch((cause: unknown) => {
    throw new Error(`The race "${name}" failed.`, { cause });
  });
}
