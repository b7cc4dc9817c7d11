import { compile, Schema } from "wirecol";
import { command, delimitedFile, node, schemaFlags } from "../command.ts";
import { race, timed } from "../measure.ts";
import { FLAT_PROTO, flat } from "../workloads/generated.ts";
import { chrome } from "../workloads/real.ts";
import type { Suite } from "./suite.ts";

export const startup: Suite = {
  title: "Start-up",
  rival: "empty Node script",
  unit: "ms",
  async *races() {
    const records = flat(100_000).records;
    let version = 0;
    // A new field number each time, so that V8 cannot reuse the code of an identical module.
    const firstBatch = (): unknown => {
      const schema = Schema.fromProto(FLAT_PROTO.replace("token = 21", `token = ${21 + (version++ % 10_000)}`));
      return compile({ schema, message: "bench.Event" }).decode(records).columns;
    };
    yield race("Parse a schema of 20 fields, compile, decode 100 KB", 0, [timed("wirecol", 0, firstBatch)]);

    const empty = timed("empty Node script", 0, () => node(["--eval", ""]));
    yield race("wirecol --help", 0, [timed("wirecol", 0, () => command("--help")), empty]);
    const trace = chrome();
    const head = ["head", delimitedFile(trace, 1), ...schemaFlags(trace)];
    yield race(`wirecol head: ${trace.name}`, 0, [timed("wirecol", 0, () => command(...head)), empty]);
  },
};
