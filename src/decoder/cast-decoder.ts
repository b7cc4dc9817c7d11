/** Casts that expressions make after their record is decoded, by running the engine on a column of bytes. */
import type { DescMessage } from "@bufbuild/protobuf";
import { UnknownPolicy } from "../codegen/memory-map.ts";
import { getBit } from "../columns/bitmap.ts";
import { take } from "../columns/take.ts";
import type { Column } from "../columns/types.ts";
import type { Call, Kernel } from "../expressions/kernels/kernel.ts";
import type { BytesDecoder } from "../expressions/places.ts";
import type { Plan } from "../plan/plan.ts";
import type { Schema } from "../schema/schema.ts";
import { type BadRecord, Engine } from "./engine.ts";
import { describeBadRecord } from "./faults.ts";
import { RecordLoader } from "./record-loader.ts";
import { Viewer } from "./views.ts";

export class CastDecoder implements BytesDecoder {
  /** That of the records that are being decoded, so that the same bytes are bad either way. */
  unknownPolicy: UnknownPolicy = UnknownPolicy.COUNT;
  readonly #schema: Schema;

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  kernels(message: DescMessage, plan: () => Plan): (column: number) => Kernel {
    let engine: Engine | undefined;
    return (column) => (call, bytes) => {
      engine ??= new Engine(plan());
      return this.#decode(engine, message, column, call, bytes);
    };
  }

  #decode(engine: Engine, message: DescMessage, index: number, { length, memory, fail }: Call, bytes: Column): Column {
    const { validity, values, offsets } = bytes;
    const records = new RecordLoader({ data: values as Uint8Array, offsets: offsets as Int32Array });
    const settings = { maxBytes: Infinity, stopAtError: false, unknownPolicy: this.unknownPolicy };
    const { buffers, bad, expandedBytes, length: good } = engine.run(records, 0, length, settings);
    memory.charge(expandedBytes);
    let faults: Map<number, BadRecord> | undefined;
    const explain = (row: number): string => {
      faults ??= new Map(bad.map((each) => [each.record, each]));
      const fault = faults.get(row) as BadRecord;
      const { message: reason, offset } = describeBadRecord(this.#schema, message, records.record(row), fault);
      return `The bytes are no ${message.typeName}, from their byte ${offset} on. ${reason}`;
    };
    const rows = new Int32Array(length).fill(-1);
    for (let row = 0, failed = 0; row < length; row++) {
      if (bad[failed]?.record === row) {
        failed++;
        fail(row, explain);
      } else if (!validity || getBit(validity, row)) rows[row] = row - failed;
    }
    return take(
      new Viewer(buffers, memory).column(engine.views.columns[index], good, 0),
      rows,
      memory,
      validity !== null,
    );
  }
}
