/** Records of several everyday shapes, written with no code of the product. */
import { Schema } from "../../src/schema/schema.ts";
import { times } from "./lists.ts";
import type { Random } from "./random.ts";
import { fixed, int, join, len, varint } from "./wire.ts";

export const SHAPES_PROTO = `
  syntax = "proto3";
  message Numbers { int64 id = 1; int32 count = 2; double value = 3; bool flag = 4; }
  message Texts { string name = 1; string note = 2; repeated string tags = 3; }
  message Nested { Texts head = 1; repeated Numbers items = 2; fixed64 stamp = 3; }
  message Blob { int32 id = 1; bytes data = 2; }
  message Sparse { int32 a = 1; int32 b = 5; string c = 9; float d = 17; }
  message Packed { repeated float floats = 1; repeated int32 counts = 2; }
  message Outdated { int64 id = 1; string name = 2; }
`;
export const shapes = Schema.fromProto(SHAPES_PROTO);

const WORDS = ["north", "south", "a", "checkout", "GET /index.html", "Zürich", "42", "lorem ipsum dolor sit amet"];
const text = (random: Random) => times(1 + random.below(4), () => random.pick(WORDS)).join(" ");
const maybe = (random: Random, chance: number, field: Uint8Array) => (random.chance(chance) ? field : "");

export const noise = (random: Random, length: number) => Uint8Array.from({ length }, () => random.below(256));

/** By the name of its type. `Sparse` is often empty, and `Outdated` has fields that its type lacks. */
export const SHAPES: Record<string, (random: Random) => Uint8Array> = {
  Numbers: (random) =>
    join(
      int(1, 1n + random.bits(1 + random.below(40))),
      maybe(random, 0.8, int(2, 1 + random.below(300))),
      maybe(random, 0.8, fixed(3, Float64Array.of((1 + random.below(1000)) / 8))),
      maybe(random, 0.5, int(4, 1)),
    ),
  Texts: (random) =>
    join(
      len(1, text(random)),
      maybe(random, 0.7, len(2, text(random))),
      times(random.below(4), () => len(3, random.pick(WORDS))),
    ),
  Nested: (random) =>
    join(
      len(1, SHAPES.Texts(random)),
      times(random.below(12), () => len(2, SHAPES.Numbers(random))),
      fixed(3, BigUint64Array.of(random.bits(61))),
    ),
  Blob: (random) => join(int(1, 1 + random.below(1000)), len(2, noise(random, 1 + random.below(600)))),
  Sparse: (random) =>
    join(
      maybe(random, 0.4, int(1, 1 + random.below(100))),
      maybe(random, 0.4, int(5, 1 + random.below(100_000))),
      maybe(random, 0.3, len(9, random.pick(WORDS))),
      maybe(random, 0.3, fixed(17, Float32Array.of(0.5 + random.below(9)))),
    ),
  Packed: (random) =>
    join(
      len(1, new Uint8Array(Float32Array.from({ length: 1 + random.below(32) }, () => random.below(5) / 4).buffer)),
      len(
        2,
        times(1 + random.below(20), () => varint(random.below(2000))),
      ),
    ),
  Outdated: (random) =>
    join(
      int(1, 1 + random.below(100_000)),
      len(2, text(random)),
      maybe(random, 0.6, len(7, random.pick(WORDS))),
      int(8, 3),
    ),
};
