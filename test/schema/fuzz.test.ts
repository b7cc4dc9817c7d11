import { gzipSync } from "node:zlib";
import { fromBinary, toJsonString } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { WirecolError } from "../../src/errors.ts";
import { declaredDefault, mapEntryOf } from "../../src/schema/fields.ts";
import { Schema } from "../../src/schema/schema.ts";
import { errorOf } from "../support/errors.ts";
import { mutate, random } from "../support/random.ts";
import { INVALID_FILES } from "./invalid.ts";
import { HARD_FILES, namesOf, onlyFiles, shapeOf } from "./protoc.ts";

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

/** A thread gets the schema as a descriptor set, and must come to the same verdicts. */
function expectSameOnThreads(schema: Schema) {
  const again = Schema.fromDescriptorSet(schema.toDescriptorSet());
  if (schema.notices.length === 0) return;
  expect(namesOf(again)).toEqual(namesOf(schema));
  for (const name of namesOf(schema)) expect(shapeOf(again, name)).toBe(shapeOf(schema, name));
  for (const name of schema.unusableMessages()) expect(errorOf(() => schema.message(name)).kind).toBe("schema");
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
    expectSameOnThreads(schema);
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
    const imports = below(4) === 0 ? {} : files;
    return survives(text, () => Schema.fromProto({ ...imports, [name]: text }), true);
  });
});

/** Files in nested packages, whose folders spell them, with few names among them so that many hide one another. */
function randomFiles(below: (limit: number) => number): Record<string, string> {
  const pick = (items) => items[below(items.length)];
  const files: { path: string; passesOn: string[] }[] = [];
  const texts = {};
  let number = 100;
  for (let index = 0; index < 5; index++) {
    const packages = pick([[], ["a"], ["b"], ["a", "b"], ["a", "b", "a"]]);
    const imports = files.filter(() => below(2) === 0).map((file) => ({ ...file, isPublic: below(4) === 0 }));
    const [outer, kind] = [pick(["M", "N", "O", "P"]), pick(["M", "N", "E", "F"])];
    const own = [outer, `${outer}.${kind}`].map((name) => [...packages, name].join("."));
    const visible = [...own, ...imports.flatMap(({ passesOn }) => passesOn)];
    const spell = (full) => {
      const parts = full.split(".");
      const shared = parts.findIndex((part, at) => part !== packages[at]);
      return below(5) === 0 ? `.${full}` : parts.slice(below(2) ? shared : below(shared + 1)).join(".");
    };
    const field = (n) =>
      pick([`optional ${spell(pick(visible))}`, `map<int32, ${spell(pick(visible))}>`, "optional bool"]) +
      ` f${n} = ${n};`;
    const nested = kind < "M" ? `enum ${kind} { ZERO = 0; }` : `message ${kind} { ${field(1)} }`;
    const extendee = spell(pick(visible.filter((name) => /^[ab.]*[M-P]$/.test(name))));
    const path = [...packages, `f${index}.proto`].join("/");
    texts[path] = [
      packages.length > 0 ? `package ${packages.join(".")};` : "",
      ...imports.map(({ path, isPublic }) => `import ${isPublic ? "public " : ""}"${path}";`),
      `message ${outer} { ${field(1)} ${field(2)} ${nested} extensions 100 to 200; }`,
      below(3) === 0 ? `extend ${extendee} { optional ${spell(pick(visible))} x${index} = ${number++}; }` : "",
    ].join("\n");
    files.push({ path, passesOn: [...own, ...imports.flatMap((file) => (file.isPublic ? file.passesOn : []))] });
  }
  return texts;
}

test("with files taken away, a message is refused or is read as it is with all of them", { timeout: TIMEOUT }, () => {
  const below = random(3);
  const seen = { usable: 0, refused: 0, shadowed: 0, clashing: 0 };
  for (let run = 0; run < RUNS / 4; run++) {
    const files = randomFiles(below);
    let whole: Schema;
    if (!survives(files, () => (whole = Schema.fromProto(files)), true)) continue;
    // Nothing shows the package of a missing file that only another missing file passes on, so such files stay.
    const isPassedOn = (path) => Object.values(files).some((text) => text.includes(`public "${path}"`));
    const kept = Object.keys(files).filter((path, index) => index === 4 || isPassedOn(path) || below(2) > 0);
    if (whole.notices.length > 0) {
      seen.clashing++;
      continue;
    }
    const fromText = Schema.fromProto(Object.fromEntries(kept.map((path) => [path, files[path]])));
    for (const schema of [fromText, Schema.fromDescriptorSet(onlyFiles(whole.toDescriptorSet(), ...kept))]) {
      expectSameOnThreads(schema);
      for (const name of namesOf(schema)) {
        expect(shapeOf(schema, name, false), JSON.stringify([name, kept, files])).toBe(shapeOf(whole, name, false));
        seen.usable++;
      }
      for (const name of schema.unusableMessages()) {
        const { reason } = errorOf(() => schema.message(name));
        expect(reason).toContain("buf build");
        seen[reason.includes("a nearer type") ? "shadowed" : "refused"]++;
      }
    }
  }
  if (process.env.WIRECOL_FUZZ_RUNS) console.log(seen);
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});

test("a mutated descriptor set loads or is refused", { timeout: TIMEOUT }, () => {
  const below = random(2);
  const [two, three] = ["proto2.proto", "proto3.proto"].map((name) =>
    Schema.fromProto(withImports(name)).toDescriptorSet(),
  );
  const short = Schema.fromProto(SHORT_FILE).toDescriptorSet();
  const json = Buffer.from(toJsonString(FileDescriptorSetSchema, fromBinary(FileDescriptorSetSchema, short)));
  const lacking = onlyFiles(three, "proto3.proto");
  const seeds = [two, three, lacking, json, json, gzipSync(short), ...Array(17).fill(short)].map((set) => [...set]);
  expectBothOutcomes(() => {
    const bytes = mutate(seeds[below(seeds.length)], below, (old) => (below(2) ? old ^ (1 << below(8)) : below(256)));
    return survives(bytes, () => Schema.fromDescriptorSet(new Uint8Array(bytes)), false);
  });
});
