// Checks that the memory of `wirecol convert` does not grow with its input, and that its time grows in proportion.
// The bounds are for two threads. It needs about 11 GB in the temporary folder. Build first:
//
//     npm run build && npx tsc -p bench && node checks/memory.mjs [name of a group]
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { FLAT_PROTO, flat } from "../bench/dist/workloads/generated.js";
import { CORPUS } from "../bench/dist/workloads/real.js";
import { delimited } from "../bench/dist/workloads/workload.js";

const MB = 1e6;
const folder = mkdtempSync(join(tmpdir(), "wirecol-memory-"));
const at = (name) => join(folder, name);
const records = flat().records();

/** On Linux, `maxRSS` starts from the size of the parent, which may hold a large input. `VmHWM` is the process's own. */
const SAVE_USAGE = `const fs = require("node:fs");
process.on("exit", () => {
  const usage = process.resourceUsage();
  if (process.platform === "linux") usage.maxRSS = Number(/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status"))[1]);
  fs.writeFileSync(${JSON.stringify(at("usage.json"))}, JSON.stringify(usage));
});`;

/** Writes `unit` over and over, and returns how often. */
function repeat(name, unit, times) {
  writeFileSync(at(name), "");
  for (let count = 0; count < times; count++) appendFileSync(at(name), unit);
  return times;
}

function convert(format, args) {
  const output = at(`out.${format}`);
  const command = [
    "--require",
    at("usage.cjs"),
    "dist/cli/main.js",
    "convert",
    ...args,
    "--threads",
    "2",
    "-o",
    output,
  ];
  const { status, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  rmSync(output, { force: true });
  if (status !== 0) throw new Error(`wirecol convert ${args.join(" ")} failed:\n${stderr}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(at("usage.json"), "utf8"));
  const rows = Number(/Wrote ([\d,]+)/.exec(stderr)[1].replaceAll(",", ""));
  return { rows, megabytes: (maxRSS * 1024) / MB, seconds: (userCPUTime + systemCPUTime) / 1e6 };
}

function report(name, run, conditions) {
  const failed = Object.keys(conditions).filter((condition) => !conditions[condition]);
  const figures = `${run.megabytes.toFixed(0).padStart(5)} MB ${run.seconds.toFixed(1).padStart(6)} s of CPU`;
  console.log(`${name.padEnd(48)}${figures}  ${failed.length > 0 ? `FAILED: ${failed.join("; ")}` : "ok"}`);
  if (failed.length > 0) process.exitCode = 1;
}

function checkGrowth(label, pack, formats) {
  const unit = delimited(records);
  const times = Math.round((200 * MB) / unit.length);
  const packed = pack(unit);
  const sizes = [repeat("small", packed, times), repeat("large", packed, 10 * times)];
  for (const format of formats) {
    const [small, large] = ["small", "large"].map((name) =>
      convert(format, [at(name), "-s", at("s.proto"), "-m", "Event"]),
    );
    report(`200 MB${label} to ${format}`, small, {
      "all rows": small.rows === sizes[0] * records.length,
      "under 400 MB": small.megabytes < 400,
    });
    report(`2 GB${label} to ${format}`, large, {
      "all rows": large.rows === sizes[1] * records.length,
      "under 400 MB": large.megabytes < 400,
      "within a quarter of the small run's memory": large.megabytes < 1.25 * small.megabytes,
      "at most 12 times its time": large.seconds < 12 * small.seconds,
    });
  }
  for (const name of ["small", "large"]) rmSync(at(name));
}

function checkHugeMessage() {
  const unit = delimited(records, (1 << 3) | 2);
  const times = repeat("huge", unit, Math.ceil((5000 * MB) / unit.length));
  // The field that every row needs comes last.
  appendFileSync(at("huge"), delimited([Buffer.from("source")], (2 << 3) | 2));
  const args = [at("huge"), "-s", at("s.proto"), "-m", "Log", "--rows", "events", "-f", "*", "-f", "/source as log"];
  for (const format of ["arrow", "parquet"]) {
    const run = convert(format, args);
    report(`One message of 5 GB, by --rows, to ${format}`, run, {
      "all rows": run.rows === times * records.length,
      "under 300 MB": run.megabytes < 300,
    });
  }
}

function checkHugeRecord() {
  repeat("model", delimited([randomBytes(5 * MB)], (1 << 3) | 2), 100);
  for (const format of ["arrow", "parquet", "jsonl", "csv"]) {
    const run = convert(format, [at("model"), "-s", at("s.proto"), "-m", "Model", "--framing", "message"]);
    report(`One record of 500 MB to ${format}`, run, { "one row": run.rows === 1, "under 4 GB": run.megabytes < 4000 });
  }
  repeat("model", delimited([delimited([Buffer.alloc(200 * MB, "text ")], (2 << 3) | 2)]), 1);
  for (const format of ["arrow", "parquet"]) {
    const run = convert(format, [at("model"), "-s", at("s.proto"), "-m", "Model"]);
    report(`One string of 200 MB to ${format}`, run, {
      "one row": run.rows === 1,
      "under 600 MB": run.megabytes < 600,
    });
  }
  rmSync(at("model"));
}

/** An enum takes one byte in the input, four in a batch, and more in the Parquet library or as a name. */
function checkEnumLists() {
  const record = delimited([delimited([Buffer.alloc(200, Buffer.of(0, 1, 1))], (1 << 3) | 2)]);
  const rows = 1000 * repeat("enums", Buffer.concat(Array(1000).fill(record)), 200);
  for (const names of ["Short", "Long"]) {
    for (const format of ["arrow", "parquet"]) {
      const run = convert(format, [at("enums"), "-s", at("s.proto"), "-m", `${names}Names`]);
      report(`Lists of enums, ${names.toLowerCase()} names, to ${format}`, run, {
        "all rows": run.rows === rows,
        "under 600 MB": run.megabytes < 600,
      });
    }
  }
  rmSync(at("enums"));
}

function checkTraces() {
  const manifest = join(CORPUS, "manifest.json");
  if (!existsSync(manifest)) return console.log(`Perfetto traces: skipped, since there is no ${manifest}`);
  for (const { file, schema } of JSON.parse(readFileSync(manifest, "utf8"))) {
    if (!file.startsWith("perfetto/")) continue;
    const args = [join(CORPUS, file), "-s", join(CORPUS, schema), "-m", "perfetto.protos.Trace", "--rows", "packet"];
    for (const format of ["arrow", "parquet"]) {
      const run = convert(format, args);
      report(`${file.slice(9)} to ${format}`, run, { "under 1 GB": run.megabytes < 1000 });
    }
    const pruned = convert("parquet", [...args, "--prune"]);
    report(`${file.slice(9)}, pruned`, pruned, { "under 500 MB": pruned.megabytes < 500 });
  }
}

const GROUPS = {
  growth: () => checkGrowth("", (bytes) => bytes, ["arrow", "parquet", "jsonl", "csv"]),
  gzip: () => checkGrowth(", gzipped,", gzipSync, ["parquet"]),
  enums: checkEnumLists,
  traces: checkTraces,
  record: checkHugeRecord,
  message: checkHugeMessage,
};

try {
  const log = "message Log { repeated Event events = 1; string source = 2; }";
  const enums = Object.entries({ Short: "N", Long: "A_NAME_THAT_TAKES_FAR_MORE_THAN_ITS_" }).map(
    ([kind, name]) => `message ${kind}Names { enum E { ${name}0 = 0; ${name}1 = 1; } repeated E all = 1; }`,
  );
  writeFileSync(
    at("s.proto"),
    `${FLAT_PROTO}\n${log}\n${enums.join("\n")}\nmessage Model { repeated bytes weights = 1; string notes = 2; }\n`,
  );
  writeFileSync(at("usage.cjs"), SAVE_USAGE);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS)) GROUPS[name]();
} finally {
  rmSync(folder, { recursive: true });
}
