import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { WirecolError } from "../../src/errors.ts";
import { declaredDefault, mapEntryOf } from "../../src/schema/fields.ts";
import { Schema } from "../../src/schema/schema.ts";
import { mutate, random } from "../support/random.ts";
import { INVALID_FILES } from "./invalid.ts";
import { HARD_FILES } from "./protoc.ts";

const RUNS = Number(process.env.WIRECOL_FUZZ_RUNS ?? 3000);
const TIMEOUT = 30_000 + RUNS * 20;

const TOKEN = /\w+|"(?:\\.|[^"\\\n])*"|\s+|./gs;
const WORDS = [...new Set(Object.values(HARD_FILES).flatMap((text) => text.match(TOKEN)))];
const ODDITIES = [
  "\0",
  "\ufeff",
  "\ud800",
  "/*",
  "//",
  "\\",
  '"',
  "-",
  "0x",
  "1e999",
  "2147483647",
  "536870912",
  "9".repeat(30),
];

const SHORT_FILE = `package p; enum E { A = 0; } extend M { repeated E x = 9; }
  message M { map<string, E> m = 1; oneof o { bytes b = 2 [default = "\\1"]; group G = 3 {} } extensions 9; }`;

/** A file with all that it imports. */
function withImports(name: string): Record<string, string> {
  const imports = Object.keys(HARD_FILES).filter((other) => HARD_FILES[name].includes(`"${other}"`));
  return Object.assign({ [name]: HARD_FILES[name] }, ...imports.map(withImports));
}

/** Whether the input loads. A refusal must be one of ours, and what loads must be usable throughout. */
function survives(input: unknown, load: () => Schema, needsPlace: boolean): boolean {
  let schema: Schema | undefined;
  try {
    schema = load();
    for (const message of schema.messages()) {
      for (const field of [...message.fields, ...schema.extensionsOf(message)]) {
        declaredDefault(field);
        if (field.fieldKind === "map" && mapEntryOf(field).fields.some(({ proto }) => !proto))
          throw new Error("Broken map.");
      }
    }
    Schema.fromDescriptorSet(schema.toDescriptorSet());
    return true;
  } catch (cause) {
    if (!schema && cause instanceof WirecolError && (!needsPlace || (cause.file && cause.line && cause.column)))
      return false;
    throw new Error(`Failed on ${JSON.stringify(input)}`, { cause });
  }
}

function expectBothOutcomes(run: () => boolean) {
  let loaded = 0;
  for (let i = 0; i < RUNS; i++) if (run()) loaded++;
  if (process.env.WIRECOL_FUZZ_RUNS) console.log(`${loaded} of ${RUNS} inputs loaded; the rest were refused.`);
  expect(loaded).toBeGreaterThan(0);
  expect(loaded).toBeLessThan(RUNS);
}

test("mutated .proto text loads or is refused with its place", { timeout: TIMEOUT }, () => {
  const below = random(1);
  const pick = (items) => items[below(items.length)];
  const seeds = Object.entries(HARD_FILES).map(([name, text]) => ({
    name,
    tokens: text.match(TOKEN),
    files: withImports(name),
  }));
  // Short texts that are one edit from valid cost a tenth as much to load, so most runs start from them.
  const shortSeeds = INVALID_FILES.map(([text, , other]) => ({
    name: "a.proto",
    tokens: text.replace("^", "").match(TOKEN),
    files: other === undefined ? {} : { "b.proto": other },
  }));
  // A token of the same sort usually still parses, and so reaches the linker.
  const sortOf = (token) => [/^\d/, /^\w/, /^"/, /^\s/].findIndex((pattern) => pattern.test(token));
  const bySort = new Map([-1, 0, 1, 2, 3].map((sort) => [sort, WORDS.filter((word) => sortOf(word) === sort)]));
  const invent = (old) => pick(below(5) > 0 ? bySort.get(sortOf(old)) : pick([WORDS, ODDITIES]));
  expectBothOutcomes(() => {
    const { name, tokens, files } = pick(below(10) === 0 ? seeds : shortSeeds);
    const text = mutate(tokens, below, invent).join("");
    return survives(text, () => Schema.fromProto({ ...files, [name]: text }), true);
  });
});

test("a mutated descriptor set loads or is refused", { timeout: TIMEOUT }, () => {
  const below = random(2);
  const [two, three] = ["proto2.proto", "proto3.proto"].map((name) =>
    Schema.fromProto(withImports(name)).toDescriptorSet(),
  );
  const short = Schema.fromProto(SHORT_FILE).toDescriptorSet();
  const seeds = [two, three, gzipSync(short), ...Array(17).fill(short)].map((set) => [...set]);
  expectBothOutcomes(() => {
    const bytes = mutate(seeds[below(seeds.length)], below, (old) => (below(2) ? old ^ (1 << below(8)) : below(256)));
    return survives(bytes, () => Schema.fromDescriptorSet(new Uint8Array(bytes)), false);
  });
});
