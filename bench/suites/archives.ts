import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { converting, schemaFlags } from "../command.ts";
import { tableDigest } from "../digest.ts";
import { measure, PROCESS_ROUNDS, type Result, scratchFile } from "../measure.ts";
import { pythonScript } from "../peers/python.ts";
import { snapshots } from "../workloads/snapshots.ts";
import type { Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

const SNAPSHOTS = 20_000;
/** A small agency's feed, of about 5 KB a snapshot, and a city's. */
const VEHICLES = [50, 200];

/** The columns of peers/snapshots.py. */
const FIELDS = [
  "/header.timestamp as feed_time",
  "id",
  ...[
    "trip.trip_id",
    "trip.route_id",
    "position.latitude",
    "position.longitude",
    "position.bearing",
    "stop_id",
    "timestamp",
  ].map((path) => `vehicle.${path} as ${path.replace(/.*\./, "")}`),
];

/** The system's `tar` packs a file for each record. */
function tarGz({ records }: Workload): string {
  const [folder, archive] = [scratchFile("day"), scratchFile("day.tar.gz")];
  mkdirSync(folder);
  const names = records().map((record, index) => {
    const name = `${String(index).padStart(5, "0")}.pb`;
    writeFileSync(join(folder, name), record);
    return name;
  });
  execFileSync("tar", ["-czf", archive, "-C", folder, "-T", "-"], { input: names.join("\n") });
  rmSync(folder, { recursive: true });
  return archive;
}

async function againstPython(workload: Workload): Promise<Result> {
  const [archive, output, schema] = [tarGz(workload), scratchFile("output.parquet"), schemaFlags(workload)];
  const args = [archive, ...schema, "--rows", "entity", ...FIELDS.flatMap((field) => ["-f", field])];
  const contenders = [
    converting("wirecol", args, output, tableDigest),
    ...pythonScript("Python", ["bench/peers/snapshots.py", archive, schema[1], output], () => tableDigest(output)),
  ];
  const result = await measure(0, contenders, PROCESS_ROUNDS);
  for (const path of [archive, output]) rmSync(path);
  return result;
}

export const archives: Suite = {
  title: "convert a .tar.gz of snapshots to Parquet",
  rivals: ["Python"],
  unit: "ms",
  *races() {
    for (const vehicles of VEHICLES) {
      const workload = snapshots(SNAPSHOTS, vehicles);
      yield { name: workload.name, run: () => againstPython(workload) };
    }
  },
};
