/** The property tests trust the reference decoder, so here it is held against a decoder that others wrote. */
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { seeds } from "../support/random.ts";
import { meaningOf, parse } from "./support/reference.ts";
import { sample } from "./support/sample.ts";

test.each(seeds(12))("the reference decoder reads schema %i as protobuf-es does", (seed) => {
  const { schema, type, record } = sample(seed, false);
  const desc = schema.message("t.M0");
  for (let index = 0; index < 15; index++) {
    const bytes = record();
    const rewritten = toBinary(desc, fromBinary(desc, bytes));
    const [ours, theirs] = [bytes, rewritten].map((each) => meaningOf(parse(type, each)?.message));
    expect(ours).toBeDefined();
    expect(ours, Buffer.from(bytes).toString("hex")).toStrictEqual(theirs);
  }
});
