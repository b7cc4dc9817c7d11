/** A survey of rows instead of records. The decoder finds them, and the tally walks the bytes of each. */
import { Batch } from "../columns/batch.ts";
import { compileVariant } from "../decoder/compile.ts";
import { rowFieldOf, rowTypeOf, variantOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { type Messages, scalarMessages, scalarModel } from "../explore/scalar-rows.ts";
import type { Tally } from "../explore/tally.ts";
import { type FieldModel, modelOf } from "../schema/model.ts";
import { runDecodingPass } from "./decoding-pass.ts";
import type { Job } from "./job.ts";
import { warnOfMissingKeys } from "./missing-keys.ts";
import type { PassStep } from "./pass.ts";
import { settleTable } from "./settle.ts";
import type { PassListeners, Survey } from "./survey.ts";

export interface RowTally {
  readonly tally: Tally;
  readonly rows: number;
  readonly filtered: number;
}

/** Tallies the rows that converting would give. With no decoder, a filter is on tf.Example features. */
export async function tallyRows(survey: Survey, given: Job, selected: Decoder | undefined): Promise<RowTally> {
  const { job, decoder: whole } = await settleTable(
    { ...given, options: { ...given.options, onError: "skip" } },
    selected,
  );
  const type = rowTypeOf(whole);
  const scalar = type ? undefined : rowFieldOf(whole);
  const decoder = scalar ? whole : bytesDecoder(whole);
  const tally = survey.tally(type ? modelOf(whole.schema, type) : scalarModel(scalar as FieldModel));
  let [rows, filtered] = [0, 0];

  async function* steps(listeners: PassListeners): AsyncGenerator<PassStep> {
    const pass = runDecodingPass(job, { ...listeners, decoder, product: "batches" });
    for await (const step of warnOfMissingKeys(pass, decoder, job.options, listeners.onWarning)) {
      [rows, filtered] = [rows + step.counts.rows, filtered + step.counts.filtered];
      if (step.result.batch) {
        const batch = Batch.from(step.result.batch);
        const column = batch.columns[decoder.fields.length - 1];
        addAll(tally, scalar ? scalarMessages(column, scalar) : (column as Messages));
        job.host.release(batch.buffers());
      }
      yield step;
    }
  }
  await survey.follow(steps);
  return { tally, rows, filtered };
}

/** Its last column has the bytes of each row. It only checks the columns of `whole`, and so finds the same records bad. */
function bytesDecoder(whole: Decoder): Decoder {
  const fields = [...(whole.options.fields ?? ["*"]), 'bytes(*) as "the row itself"'];
  return compileVariant({ ...whole.options, fields }, { ...variantOf(whole), occurrence: [] });
}

/** The decoder has checked the rows, so none has a fault. */
function addAll(tally: Tally, { values: data, offsets }: Messages): void {
  for (let row = 0; row + 1 < offsets.length; row++) {
    tally.add({ data, start: offsets[row], end: offsets[row + 1], index: row, shift: 0, continues: false });
  }
}
