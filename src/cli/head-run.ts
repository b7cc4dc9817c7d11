import { withPlace } from "../errors.ts";
import { Preview } from "../explore/preview.ts";
import { readBatches } from "../node/read-batches.ts";
import type { ReadOptions } from "../pipeline/options.ts";
import type { HeadFlags } from "./command-flags.ts";
import { fillIn } from "./head-options.ts";
import { expandedLines, tableLines } from "./head-table.ts";
import { shellWord } from "./shell.ts";
import { note, printNotice, terminalWidth, warn } from "./terminal.ts";
import { print } from "./text-layout.ts";

export async function run(
  inputs: string[],
  { lines = 10, limit = lines, expanded, ...flags }: HeadFlags,
): Promise<void> {
  const width = terminalWidth();
  const selected = flags.fields !== undefined;
  const preview = new Preview(expanded ? 8 * width : width, selected);
  const options: ReadOptions = {
    ...flags,
    ...(await fillIn(inputs, flags, limit)),
    limit,
    // Only a filter may have far to read.
    threads: flags.where ? undefined : 1,
    discoverRecords: selected || flags.where ? undefined : Math.max(limit, 1),
    // A notice with no reason only says which framing was detected.
    onNotice: (notice) => (notice.level === "warning" || notice.reason !== "") && printNotice(notice),
  };
  const show = (): Promise<void> => print((expanded ? expandedLines : tableLines)(preview, width, selected));
  try {
    for await (const batch of readBatches(inputs, options)) {
      for (const error of batch.errors) warn(`skipped ${withPlace(error, error.message)}`);
      preview.add(batch, batch.numRows);
    }
  } catch (error) {
    if (preview.rowCount > 0) await show();
    throw error;
  }
  await show();
  const [only, other] = preview.columns();
  if (only?.type === "struct[]" && !other && !selected) {
    const rows = options.rows ? `${options.rows}.${only.path}` : only.path;
    note(`For a row for each element, add --rows ${shellWord(rows)}`);
  }
}
