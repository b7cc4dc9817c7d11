/** Arrow's IPC stream and file formats, a record batch at a time. */
import { WirecolError } from "../errors.ts";
import { Fault } from "../formats/fault.ts";
import { uint32LE } from "../framing/bytes.ts";
import type { ByteStream } from "../framing/types.ts";
import { BatchReader } from "./arrow/batches.ts";
import {
  CONTINUATION,
  FILE_START_BYTES,
  Header,
  hasMagic,
  listedMessages,
  MAX_METADATA_BYTES,
  type Message,
  type Metadata,
  readFooter,
  readMessage,
  readMetadata,
  streamMessages,
} from "./arrow/messages.ts";
import { type ArrowField, dictionariesOf, readSchema } from "./arrow/schema.ts";
import { ByteCursor } from "./byte-cursor.ts";
import { faultOf, refuseUnsupported } from "./typed.ts";
import type { ReaderInput, TableBatch, TableOptions, TableReader } from "./types.ts";

interface Opened {
  readonly schema: readonly ArrowField[];
  readonly messages: AsyncIterable<Message>;
}

export async function openArrow(input: ReaderInput, { batchBytes }: TableOptions): Promise<TableReader> {
  const { file } = input.bytes;
  const { schema, messages } = await open(input).catch((error: unknown) => {
    throw new WirecolError("data", `The Arrow schema cannot be read: ${faultOf(error)}.`, { file });
  });
  const fields = schema.map(({ field }) => field);
  return {
    fields,
    async *batches(columns: readonly number[]): AsyncGenerator<TableBatch> {
      refuseUnsupported(
        columns.map((index) => fields[index]),
        file,
      );
      yield* new BatchReader(schema, columns, batchBytes).read(messages);
    },
  };
}

async function open(input: ReaderInput): Promise<Opened> {
  const { bytes } = input;
  const isFile = hasMagic((await bytes.peek(FILE_START_BYTES, FILE_START_BYTES)).data);
  if (isFile && !(await readsAsStream(bytes))) {
    const file = await input.seekable();
    const footer = await readFooter(file);
    const schema = footer.table(1);
    if (!schema) throw new Fault("the footer has none");
    return { schema: readSchema(schema), messages: listedMessages(file, footer) };
  }
  const cursor = new ByteCursor(bytes);
  if (isFile) await cursor.skip(FILE_START_BYTES);
  return { schema: schemaOf(await readMessage(cursor)), messages: streamMessages(cursor, isFile) };
}

/** A file holds a stream, but polars leaves out the length of its schema, and any dictionary may come last. */
async function readsAsStream(bytes: ByteStream): Promise<boolean> {
  const start = FILE_START_BYTES + 8;
  const { data } = await bytes.peek(start, start);
  if (data.length < start || uint32LE(data, FILE_START_BYTES) !== CONTINUATION) return false;
  const end = start + Math.min(uint32LE(data, start - 4), MAX_METADATA_BYTES);
  const message = (await bytes.peek(end, end)).data.subarray(start);
  return dictionariesOf(schemaOf(readMetadata(message))).length === 0;
}

function schemaOf(message: Metadata | null): ArrowField[] {
  if (message?.kind !== Header.SCHEMA || message.bodyLength !== 0) throw new Fault("the first message is not one");
  return readSchema(message.header);
}
