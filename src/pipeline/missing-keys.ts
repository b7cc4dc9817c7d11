/** A selected map key or match that nothing has is usually a typing mistake, which would show only as nulls. */
import { keysOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { addCounts, type Counts, noCounts } from "./counts.ts";
import { listed, type Notice, notice } from "./notice.ts";
import type { JobOptions } from "./options.ts";
import type { Pass, PassStep } from "./pass.ts";
import { shardOf } from "./shard.ts";

const LISTED_KEYS = 5;

/** Hands on the steps of a pass, and at its end warns of the decoder's keys that it looked for and never found. */
export async function* warnOfMissingKeys(
  steps: AsyncIterable<PassStep>,
  decoder: Decoder,
  options: JobOptions,
  onWarning: Pass["onWarning"],
): AsyncGenerator<PassStep> {
  const found = new Set<number>();
  const total = noCounts();
  for await (const step of steps) {
    addCounts(total, step.counts);
    for (const { foundKeys = [] } of step.result.entries) for (const key of foundKeys) found.add(key);
    yield step;
  }
  const missing = keysOf(decoder).filter((_, index) => !found.has(index));
  for (const warning of warningsOf(missing, decoder, total, options)) onWarning?.(warning);
}

function warningsOf(
  missing: ReturnType<typeof keysOf>,
  { options: { rows: rowsPath } }: Decoder,
  { decoded, rows, filtered }: Counts,
  options: JobOptions,
): Notice[] {
  // The keys on the way to the rows are looked for in every record, those of the filter in every row, and the rest
  // only in the rows that pass.
  const inAll = missing.filter(({ text, isInFilter }) => {
    if (rowsPath?.startsWith(text)) return decoded > 0;
    return (isInFilter || filtered === 0) && rows + filtered > 0;
  });
  const inPassing = rows > 0 ? missing.filter((key) => !inAll.includes(key)) : [];

  const part = rows === options.limit ? " read so far" : shardOf(options).count > 1 ? " of this shard" : "";
  const warnings = (keys: typeof missing, subject: string): Notice[] => {
    const texts = [...new Set(keys.map(({ text }) => text))];
    return texts.length > 0 ? [notice("warning", `${subject} has ${listed(texts, LISTED_KEYS, ", ")}.`)] : [];
  };
  return [...warnings(inAll, `No record${part}`), ...warnings(inPassing, `No row${part} that passes the filter`)];
}
