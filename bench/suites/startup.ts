import { compile, Schema } from "wirecol";
import { command, delimitedFile, node, schemaFlags } from "../command.ts";
import { measure, type Result, timed } from "../measure.ts";
import { FLAT_PROTO, flat } from "../workloads/generated.ts";
import { chrome } from "../workloads/real.ts";
import type { Suite } from "./suite.ts";

function firstBatch(): Promise<Result> {
  const records = flat(100_000).records();
  let version = 0;
  // A new field number each time, so that V8 cannot reuse the code of an identical module.
  const job = (): unknown => {
    const schema = Schema.fromProto(FLAT_PROTO.replace("token = 21", `token = ${21 + (version++ % 10_000)}`));
    return compile({ schema, message: "bench.Event" }).decode(records).columns;
  };
  return measure(0, [timed("wirecol", 0, job)]);
}

function againstEmptyScript(...args: string[]): Promise<Result> {
  return measure(0, [
    timed("wirecol", 0, () => command(...args)),
    timed("empty Node script", 0, () => node(["--eval", ""])),
  ]);
}

export const startup: Suite = {
  title: "Start-up",
  rivals: ["empty Node script"],
  unit: "ms",
  *races() {
    yield { name: "Parse a schema of 21 fields, compile, decode 100 KB", run: firstBatch };
    yield { name: "wirecol --help", run: () => againstEmptyScript("--help") };
    const trace = chrome();
    yield {
      name: `wirecol head: ${trace.name}`,
      run: () => againstEmptyScript("head", delimitedFile(trace), ...schemaFlags(trace)),
    };
  },
};
