/** How a column spells its records. Hex digits are base64 digits too, so it goes by what the cells decode to. */
import type { Column } from "../columns/types.ts";
import { Fit } from "../detect/fit.ts";
import { WRONG_TYPE_SHARE } from "../detect/thresholds.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import type { MessageModel } from "../schema/model.ts";
import type { BadRow } from "../tables/types.ts";
import { readBlobs, type Spelling } from "./blobs.ts";

/** The first cells that are not empty are judged, until there are this many or they have this many bytes. */
const SAMPLE = { cells: 256, bytes: 2 ** 16 };

/** What the first cells of a column come to in one spelling. */
export interface Trial {
  readonly spelling: Spelling;
  /** How many are not empty, how many of those are so spelt, and how many of these are sound messages. */
  readonly cells: number;
  readonly spelt: number;
  readonly sound: number;
  /** The bytes of the sound ones that the type describes; 0 if they are so few that it is the wrong type. */
  readonly known: number;
}

/** The spellings that the column could have, the likeliest first; none while it has no value to go by. */
export function trySpellings(column: Column, bad: readonly BadRow[], type: MessageModel | null): Trial[] {
  const offsets = column.offsets as Int32Array;
  let rows = 0;
  for (let cells = 0; rows < column.length && cells < SAMPLE.cells && offsets[rows] < SAMPLE.bytes; rows++) {
    if (offsets[rows] < offsets[rows + 1]) cells++;
  }
  const unread = bad.filter(({ row }) => row < rows);
  const spellings: Spelling[] = column.type.kind === "string" ? ["hex", "base64"] : ["binary"];
  const trials = spellings.map((spelling): Trial => {
    const { records, bad: misspelt } = readBlobs(column, spelling, unread, rows);
    const spelt = records.starts.filter((start, row) => start < records.ends[row]).length;
    const fitTo = (confluent: boolean): Fit =>
      new Fit(
        { data: NO_BYTES, complete: true },
        { framing: "delimited", confluent },
        { type },
        { records, partial: null, damage: [] },
      );
    const [plain, headed] = [false, true].map(fitTo);
    const fit = headed.records > plain.records ? headed : plain;
    const known = fit.unknownShare < WRONG_TYPE_SHARE ? fit.known : 0;
    return { spelling, cells: spelt + misspelt.length - unread.length, spelt, sound: fit.records, known };
  });
  if (trials.every(({ cells }) => cells === 0)) return [];
  // Base64 is next to never all hex digits, so a tie leaves hex first.
  const rank = (trial: Trial): number => (fits(trial) ? 1 + trial.sound : Number(isSpelt(trial)));
  return trials.sort((a, b) => rank(b) - rank(a));
}

export function isSpelt({ cells, spelt }: Trial): boolean {
  return spelt > 0 && 2 * spelt >= cells;
}

export function fits({ cells, sound, known }: Trial): boolean {
  return known > 0 && 2 * sound >= cells;
}
