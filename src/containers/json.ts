/** ProtoJSON as binary records. */
import { WirecolError } from "../errors.ts";
import { modelOf } from "../schema/model.ts";
import type { JsonScanner } from "../tables/json-scanner.ts";
import { JsonValues, type ValueSink } from "../tables/json-values.ts";
import { TextInput } from "../tables/text-input.ts";
import { WireWriter } from "../wire/writer.ts";
import { JsonParser } from "./json-parser.ts";
import type { ContainerOpener, RecordRun } from "./types.ts";

/** The types that an array can spell. For any other, an array holds records. */
const LIST_TYPES = ["google.protobuf.ListValue", "google.protobuf.Value"];

export const openJson: ContainerOpener = async ({ bytes }, { type, blockBytes, allowUnknown = false }) => {
  if (!type) {
    const advice = [{ purpose: "To name their type", options: { schema: null, message: null } }];
    const reason = "Records in JSON have no field numbers, so they cannot be read without a schema.";
    throw new WirecolError("argument", reason, { file: bytes.file }, { advice });
  }
  const input = await TextInput.open(bytes);
  const out = new WireWriter();
  const model = modelOf(type.schema, type.message);
  const parser = new JsonParser(model, out, allowUnknown);
  const offsets = [0];
  const sink: ValueSink = {
    read(scanner: JsonScanner): void {
      parser.parse(scanner);
      offsets.push(out.length);
    },
    truncate(rows: number): void {
      offsets.length = rows + 1;
      out.length = offsets[rows];
    },
    addBad: (): void => void offsets.push(out.length),
    isFull: (): boolean => out.length >= blockBytes,
  };
  const source = new JsonValues(input, sink, !LIST_TYPES.includes(model.typeName));
  return {
    async *runs(): AsyncGenerator<RecordRun> {
      for (;;) {
        // Text takes several times the bytes of its records.
        const { numRows, lines, bad } = await input.readRows(source, 4 * blockBytes);
        if (numRows === 0) return;
        const starts = new Int32Array(offsets);
        const records = { data: out.finish().slice(), starts: starts.slice(0, -1), ends: starts.slice(1) };
        sink.truncate(0);
        yield { records, lines, bad };
      }
    },
  };
};
