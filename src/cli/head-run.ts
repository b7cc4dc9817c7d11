import { Preview } from "../explore/preview.ts";
import type { ReadOptions } from "../node/options.ts";
import { readBatches } from "../node/read-batches.ts";
import { toOptions } from "./flags.ts";
import type { HeadFlags } from "./head.ts";
import { fillIn } from "./head-options.ts";
import { expandedLines, tableLines } from "./head-table.ts";
import { print, shellWord } from "./layout.ts";
import { note, terminalWidth, warn } from "./terminal.ts";

export async function run(inputs: string[], { lines, expanded, ...flags }: HeadFlags): Promise<void> {
  const width = terminalWidth();
  const selected = flags.field !== undefined;
  const preview = new Preview(expanded ? 8 * width : width, selected);
  const options: ReadOptions = {
    ...toOptions(flags),
    ...(await fillIn(inputs, { ...flags, lines })),
    threads: 1,
    // A bad record after the last row that is shown must not matter.
    batchRows: Math.max(lines, 1),
    discoverRecords: selected ? undefined : Math.max(lines, 1),
    onNotice: ({ level, message }) => level === "warning" && warn(message),
  };
  const show = (): Promise<void> => print((expanded ? expandedLines : tableLines)(preview, width, selected));
  try {
    for await (const batch of readBatches(inputs, options)) {
      for (const { record, message } of batch.errors) warn(`Skipped record ${record}: ${message}`);
      preview.add(batch, Math.min(batch.numRows, lines - preview.rowCount));
      if (preview.rowCount >= lines) break;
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
