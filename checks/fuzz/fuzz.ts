/**
 * Decodes mutated records, side by side in one buffer, and demands of each that its row is the reference decoder's for
 * that record alone, and that the reference decoder's verdict and values are upb's.
 */
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { compile } from "../../src/decoder/compile.ts";
import { Schema } from "../../src/schema/schema.ts";
import { type MessageType, modelOf } from "../../test/decoder/support/model.ts";
import { mutants } from "../../test/decoder/support/random-message.ts";
import { meaningOf, parse, type Quirk } from "../../test/decoder/support/reference.ts";
import { checkBatch, sample, wholeCase } from "../../test/decoder/support/sample.ts";
import { times } from "../../test/support/lists.ts";
import { Random } from "../../test/support/random.ts";
import { pack } from "../../test/support/wire.ts";

interface CorpusFile {
  readonly file: string;
  readonly schema: string;
  readonly messageType: string;
  readonly framing: string;
  readonly compression: string;
}

const BATCH_RECORDS = 1000;
/** With a corpus, this share of the inputs comes from it. */
const CORPUS_SHARE = 0.2;

const text = { type: "string" } as const;
const { values: flags } = parseArgs({ options: { python: text, judge: text, runs: text, seed: text, corpus: text } });
const runs = Number(flags.runs ?? 1_000_000);
const firstSeed = Number(flags.seed ?? 0);
const folder = mkdtempSync(join(tmpdir(), "wirecol-fuzz-"));
const judge = spawn(flags.python as string, [flags.judge as string], { stdio: ["pipe", "pipe", "inherit"] });
const replies = createInterface(judge.stdout)[Symbol.asyncIterator]();
const tally = { schemas: 0, files: 0, inputs: 0, accepted: 0, rejected: 0, failures: 0 };
const differences: Record<Quirk, number> = { entries: 0, groups: 0, extensions: 0 };

async function ask(question: object): Promise<(Uint8Array | null)[]> {
  judge.stdin.write(`${JSON.stringify(question)}\n`);
  const { value, done } = await replies.next();
  if (done) throw new Error("The judge has stopped.");
  return (JSON.parse(value) as (string | null)[]).map((reply) =>
    reply === null ? null : Buffer.from(reply, "base64"),
  );
}

function report(label: string, problem: string): void {
  tally.failures++;
  console.log(`FAIL ${label}: ${problem}`);
}

function compareWithUpb(label: string, type: MessageType, bytes: Uint8Array, rewritten: Uint8Array | null): void {
  // Both sides are read alike, since upb may write an enum extension as an undeclared 0.
  const read = (quirks: Quirk[]): unknown[] =>
    [bytes, rewritten].map((each) => (each ? meaningOf(parse(type, each, quirks)?.message) : undefined));
  const [ours, theirs] = read([]);
  tally[ours ? "accepted" : "rejected"]++;
  if (isDeepStrictEqual(ours, theirs)) return;
  const explains = (...quirks: Quirk[]): boolean => isDeepStrictEqual(...(read(quirks) as [unknown, unknown]));
  if (explains("entries")) differences.entries++;
  else if (explains("entries", "extensions")) differences.extensions++;
  else if (explains("entries", "extensions", "groups")) differences.groups++;
  else {
    const problem = ours && theirs ? "the values differ from upb's" : `upb ${ours ? "rejects" : "accepts"} it`;
    report(label, `${problem}: ${Buffer.from(bytes).toString("hex")}`);
  }
}

async function fuzz(
  label: string,
  schema: Schema,
  message: string,
  next: (count: number) => Uint8Array[],
  count: number,
): Promise<void> {
  const [type] = modelOf(schema, message);
  const decoder = compile({ schema, message, onError: "skip" });
  const schemaFile = join(folder, "schema.binpb");
  writeFileSync(schemaFile, schema.toDescriptorSet());
  for (let left = count; left > 0; left -= BATCH_RECORDS) {
    const records = next(Math.min(left, BATCH_RECORDS));
    const encoded = records.map((bytes) => Buffer.from(bytes).toString("base64"));
    const verdicts = await ask({ schema: schemaFile, message, records: encoded });
    tally.inputs += records.length;
    try {
      checkBatch(
        decoder.decode(pack(records)),
        records.map((bytes) => wholeCase(type, bytes)),
      );
    } catch (error) {
      report(label, String(error));
    }
    for (const [index, bytes] of records.entries()) compareWithUpb(label, type, bytes, verdicts[index]);
  }
}

/** Each message type that has short records gets an equal share of the inputs. */
async function fuzzCorpus(corpus: string, count: number): Promise<void> {
  const manifest = JSON.parse(readFileSync(join(corpus, "manifest.json"), "utf8")) as CorpusFile[];
  const types = new Map<string, { entry: CorpusFile; originals: Uint8Array[] }>();
  for (const entry of manifest.filter(({ framing }) => framing !== "text")) {
    const originals = (await ask({ ...entry, file: join(corpus, entry.file) })) as Uint8Array[];
    if (originals.length === 0) continue;
    tally.files++;
    types.set(entry.messageType, {
      entry,
      originals: [...(types.get(entry.messageType)?.originals ?? []), ...originals],
    });
  }
  const random = new Random(firstSeed);
  for (const [message, { entry, originals }] of types) {
    const schema = Schema.fromDescriptorSet(readFileSync(join(corpus, entry.schema)));
    await fuzz(message, schema, message, (size) => mutants(random, originals, size), Math.floor(count / types.size));
  }
}

try {
  if (flags.corpus) await fuzzCorpus(flags.corpus, runs * CORPUS_SHARE);
  for (let seed = firstSeed; tally.inputs < runs; seed++, tally.schemas++) {
    const { random, schema, record } = sample(seed);
    const next = (size: number): Uint8Array[] => mutants(random, times(40, record), size);
    await fuzz(`seed ${seed}`, schema, "t.M0", next, Math.min(runs - tally.inputs, BATCH_RECORDS));
  }
} finally {
  judge.stdin.end();
  rmSync(folder, { recursive: true });
}
console.log(`${tally.inputs} inputs, from ${tally.files} corpus files and ${tally.schemas} generated schemas`);
console.log(`${tally.accepted} accepted, ${tally.rejected} rejected`);
console.log(`${differences.entries} differ from upb only by a map entry that holds an unknown field`);
console.log(`${differences.extensions} differ from upb only by an undeclared number in an enum extension`);
console.log(`${differences.groups} differ from upb only by a length-delimited value of a repeated group`);
console.log(`${tally.failures} failures`);
process.exitCode = tally.failures > 0 ? 1 : 0;
