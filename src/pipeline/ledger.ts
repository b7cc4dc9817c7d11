/** Accounts for the input of one pass as a whole, and makes the checks that no single block can. */
import type { Advice } from "../advice.ts";
import { frameFor } from "../detect/fit.ts";
import { startOf } from "../detect/sample.ts";
import { contradictedAtStart, isOtherType, joinStretches } from "../detect/stretches.ts";
import { AMPLE_BYTES, DOUBTFUL_TYPE_SHARE, FIRST_SAMPLE_BYTES, TYPE_SAMPLE_BYTES } from "../detect/thresholds.ts";
import { judgeType, refuseStretch } from "../detect/wrong-type.ts";
import { type ErrorData, toError, WirecolError } from "../errors.ts";
import { isFieldFraming } from "../framing/names.ts";
import type { DeclaredMessage, UnknownField } from "../schema/model.ts";
import { addCounts, balances, type Counts, type LedgerEntry, noCounts } from "./counts.ts";
import { listed, type Notice, notice } from "./notice.ts";
import type { JobOptions } from "./options.ts";
import type { Source } from "./source.ts";

const LISTED_TYPES = 5;
const LISTED_NUMBERS = 8;

export class Ledger {
  readonly counts: Counts = noCounts();
  readonly #options: JobOptions;
  readonly #type: DeclaredMessage | null;
  /** The sources that have been opened and are not yet settled, in order, each with its own counts. */
  readonly #open = new Map<Source, Counts>();
  /** Unknown field numbers, by the name of their message type. */
  readonly #unknown = new Map<string, Set<number>>();
  /** Of the inputs with a share of unknown bytes that puts their type in doubt, the one with the most. */
  #mostDoubtful: { readonly source: Source; readonly own: Counts } | undefined;
  /** The last stretch of the current input, which the next entry may continue, and the fields that none is blamed for. */
  #stretch: LedgerEntry["stretches"][number] | undefined;
  #excused: readonly number[] | undefined;
  #schemaId: number | undefined;

  /** `schemaId` is that of the job's first record, for a pass that starts after it. */
  constructor(options: JobOptions, type: DeclaredMessage | null, schemaId?: number) {
    this.#options = options;
    this.#type = type;
    this.#schemaId = schemaId;
  }

  open(source: Source): void {
    this.#open.set(source, noCounts());
  }

  /** An empty input has no entry, and any number of them may come in a row. */
  forgetIfEmpty(source: Source): void {
    if (source.length === 0) this.#open.delete(source);
  }

  /** Takes the entries in the order of the input. */
  async add(source: Source, { counts, unknownFields, stretches, schemaIds }: LedgerEntry): Promise<void> {
    for (const earlier of this.#open.keys()) {
      if (earlier === source) break;
      await this.#settle(earlier);
    }
    const own = this.#open.get(source) as Counts;
    addCounts(own, counts);
    addCounts(this.counts, counts);
    this.#addUnknown(unknownFields);
    if (own.bytes >= TYPE_SAMPLE_BYTES) await this.#judgeType(source, own);
    for (const stretch of stretches) await this.#judgeStretch(source, stretch);
    // With no type, nothing says that records of several types would be a mistake.
    if (this.#options.schemaId !== undefined || !this.#type) return;
    for (const { id, ...place } of schemaIds) {
      this.#schemaId ??= id;
      if (id !== this.#schemaId)
        throw secondSchemaId(this.#schemaId, id, await source.locate({ file: source.file, ...place }));
    }
  }

  /** Settles what is left, unless reading stopped at a limit. Returns a warning if there were unknown fields. */
  async finish(reachedLimit: boolean): Promise<Notice | undefined> {
    const [current] = this.#open.keys();
    if (reachedLimit) this.#addUnknown(current.unknownFields);
    else for (const source of this.#open.keys()) await this.#settle(source);
    if (this.counts.unknownBytes === 0 || !this.#type) return undefined;
    const types = Array.from(this.#unknown, ([name, numbers]) => {
      const sorted = [...numbers].sort((a, b) => a - b);
      return `${name} ${numbers.size === 1 ? "field" : "fields"} ${listed(sorted, LISTED_NUMBERS, ", ")}`;
    });
    const reason = `${percentUnknown(this.counts)} of the bytes are unknown to the schema and in no column: ${listed(types.sort(), LISTED_TYPES, "; ")}.`;
    if (!this.#mostDoubtful || this.#options.allowUnknown) return notice("warning", reason);
    const { source, own } = this.#mostDoubtful;
    const where = own.bytes < this.counts.bytes ? ` In ${source.file} it is ${percentUnknown(own)}.` : "";
    const doubt = {
      kind: "data",
      place: {},
      advice: [],
      reason: `${reason}${where} The schema may be out of date, or the type wrong.`,
    } as const;
    const explained = await source.explain(doubt);
    return notice("warning", explained.reason, explained.advice);
  }

  /** Warns of what the framing passed over, if that may have been data. */
  leftOut(): Notice[] {
    const { blankLines, otherFieldBytes } = this.counts;
    const { framing = "auto" } = this.#options;
    const blank =
      blankLines === 1 ? "1 line is blank or a null, and gives" : `${blankLines} lines are blank or nulls, and give`;
    const reasons = [
      blankLines > 0 && `${blank} no row. An empty message is written as "".`,
      otherFieldBytes > 0 &&
        isFieldFraming(framing) &&
        `${otherFieldBytes} bytes are in top-level fields other than ${framing}, and give no rows.`,
    ];
    return reasons.flatMap((reason) => (reason ? [notice("warning", reason)] : []));
  }

  async #settle(source: Source): Promise<void> {
    const own = this.#open.get(source) as Counts;
    this.#open.delete(source);
    this.#stretch = this.#excused = undefined;
    if (!balances(own) || own.inputBytes !== source.length) {
      throw imbalance(
        `${source.file ?? "the input"} has ${source.length} bytes, and the counts are ${JSON.stringify(own)}`,
      );
    }
    // A few records at the edge of a shard say too little about their file.
    if (source.isWhole || own.bytes >= FIRST_SAMPLE_BYTES) await this.#judgeType(source, own);
    this.#addUnknown(source.unknownFields);
    const isDoubtful = own.unknownBytes >= DOUBTFUL_TYPE_SHARE * own.bytes;
    if (isDoubtful && own.unknownBytes > (this.#mostDoubtful?.own.unknownBytes ?? 0))
      this.#mostDoubtful = { source, own };
  }

  /** The start of each input was judged when it was opened. This finds another type further on. */
  async #judgeType(source: Source, own: Counts): Promise<void> {
    const refusal = this.#type && !this.#options.allowUnknown && judgeType(this.#type, own.unknownBytes, own.bytes);
    if (refusal) throw toError(await source.explain({ kind: "data", place: { file: source.file }, ...refusal }));
  }

  async #judgeStretch(source: Source, next: LedgerEntry["stretches"][number]): Promise<void> {
    const [type, last] = [this.#type, this.#stretch];
    const goesOn = last && last.first + last.count === next.first;
    const stretch = goesOn ? { ...joinStretches(last, next), offset: last.offset } : next;
    this.#stretch = stretch;
    if (!type || !source.findings || !isOtherType(type, stretch)) return;
    const { sample, reading } = source.findings;
    this.#excused ??= contradictedAtStart(type, frameFor(startOf(sample, AMPLE_BYTES), reading, { type }).records);
    if (!isOtherType(type, stretch, this.#excused)) return;
    const place = await source.locate({ file: source.file, record: stretch.first, offset: stretch.offset });
    throw toError({ kind: "data", place, ...refuseStretch(type, stretch.contradicted) });
  }

  #addUnknown(fields: readonly UnknownField[]): void {
    for (const { typeName, number } of fields) {
      const numbers = this.#unknown.get(typeName) ?? new Set();
      if (numbers.size <= LISTED_NUMBERS) this.#unknown.set(typeName, numbers.add(number));
    }
  }
}

/** No input can cause this, so it is no `WirecolError`. */
export function imbalance(detail: string): Error {
  return new Error(`The ledger does not balance, which is a bug in wirecol: ${detail}.`);
}

function percentUnknown({ unknownBytes, bytes }: Counts): string {
  return unknownBytes < bytes / 100 ? "Under 1%" : `${Math.floor((100 * unknownBytes) / bytes)}%`;
}

function secondSchemaId(first: number, second: number, place: ErrorData["place"]): WirecolError {
  const reason = `This record has schema id ${second} and earlier ones have ${first}. A header does not say whether they are two versions of one type or two types.`;
  const advice: Advice[] = [
    { purpose: "If both are of this type", options: { schemaId: `${first},${second}` } },
    ...[first, second].map((schemaId) => ({ purpose: "To leave the other out", options: { schemaId } })),
  ];
  return new WirecolError("data", reason, place, { advice });
}
