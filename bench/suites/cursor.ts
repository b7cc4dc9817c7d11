/** Both walk a trace, and sum its field numbers and how many of its varints have their lowest bit set. */
import type { DescMessage } from "@bufbuild/protobuf";
import { PbfReader } from "pbf";
import { FieldCursor, Status, WireType } from "wirecol/wire";
import { measure, type Result, timed } from "../measure.ts";
import { chrome, ftrace } from "../workloads/real.ts";
import { delimited, FIELD_1, type Workload } from "../workloads/workload.ts";
import type { Suite } from "./suite.ts";

/** By field number, the sub-messages to go into. */
interface Route extends Array<Route | undefined> {}

const { OK } = Status;
const { VARINT, DELIMITED } = WireType;

function routeOf(type: DescMessage, known: Map<DescMessage, Route> = new Map()): Route {
  const route: Route = new Array(Math.max(0, ...type.fields.map(({ number }) => number)) + 1).fill(undefined);
  known.set(type, route);
  for (const { number, message } of type.fields) {
    if (message) route[number] = known.get(message) ?? routeOf(message, known);
  }
  return route;
}

function walkCursor(cursors: readonly FieldCursor[], depth: number, route: Route): number {
  const field = cursors[depth];
  let total = 0;
  while (field.parseField() === OK) {
    const { id, wireType } = field;
    total = (total + id) | 0;
    if (wireType === VARINT) total = (total + (field.integer32 & 1)) | 0;
    const inner = wireType === DELIMITED && id < route.length && route[id];
    if (!inner) continue;
    field.nested(cursors[depth + 1]);
    total = (total + walkCursor(cursors, depth + 1, inner)) | 0;
  }
  return total;
}

function walkPbf(reader: PbfReader, end: number, route: Route): number {
  let total = 0;
  while (reader.pos < end) {
    const tag = reader.readVarint();
    const id = tag >>> 3;
    total = (total + id) | 0;
    const inner = (tag & 7) === DELIMITED && id < route.length && route[id];
    if (inner) total = (total + walkPbf(reader, reader.readVarint() + reader.pos, inner)) | 0;
    else if ((tag & 7) !== VARINT) reader.skip(tag);
    else {
      // Past 53 bits pbf's value has lost its lowest bit, but the first byte has it.
      const first = reader.buf[reader.pos];
      const value = reader.readVarint();
      total = (total + ((value < 2 ** 53 ? value : first) & 1)) | 0;
    }
  }
  return total;
}

function walk({ records }: Workload, packet: Route): Promise<Result> {
  const trace = delimited(records(), FIELD_1);
  const cursors = Array.from({ length: 100 }, () => new FieldCursor(trace));
  const ours = (): number => {
    cursors[0].reset(trace);
    return walkCursor(cursors, 0, [undefined, packet]);
  };
  const theirs = (): number => walkPbf(new PbfReader(trace), trace.length, [undefined, packet]);
  return measure(trace.length, [timed("wirecol", ours(), ours), timed("pbf", theirs(), theirs)]);
}

export const cursor: Suite = {
  title: "FieldCursor",
  rivals: ["pbf"],
  *races() {
    const traces = [chrome(), ftrace()];
    for (const trace of traces) {
      yield {
        name: `${trace.name}, every field`,
        run: () => walk(trace, routeOf(trace.schema.message(trace.message))),
      };
    }
    yield { name: `${traces[0].name}, top fields of each packet`, run: () => walk(traces[0], []) };
  },
};
