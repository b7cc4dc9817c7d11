/** Turns the messages that follow a schema into batches. */
import type { Field } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import { CutOff } from "../byte-cursor.ts";
import { badBatch, checkWeight, faultOf, inColumn, MAX_BATCH_ROWS } from "../typed.ts";
import type { TableBatch } from "../types.ts";
import { arrayReader, type Context, readWhole } from "./arrays.ts";
import { type Body, BodyReader } from "./body.ts";
import { Dictionary } from "./dictionary.ts";
import { Header, type Message } from "./messages.ts";
import { type ArrowField, dictionariesOf } from "./schema.ts";

export class BatchReader {
  readonly #schema: readonly ArrowField[];
  readonly #wanted: readonly number[];
  readonly #fields: readonly Field[];
  readonly #batchBytes: number;
  readonly #bodies = new BodyReader();
  /** For each dictionary that is wanted, the field of its entries. */
  readonly #entryFields: ReadonlyMap<number, ArrowField>;
  /** A fault says why one could not be read. */
  readonly #dictionaries = new Map<number, Dictionary | Fault>();
  #dictionaryBytes = 0;

  constructor(schema: readonly ArrowField[], wanted: readonly number[], batchBytes: number) {
    this.#schema = schema;
    this.#wanted = wanted;
    this.#fields = wanted.map((index) => schema[index].field);
    this.#batchBytes = batchBytes;
    this.#entryFields = new Map(dictionariesOf(wanted.map((at) => schema[at])).map(({ id, values }) => [id, values]));
  }

  async *read(messages: AsyncIterable<Message>): AsyncGenerator<TableBatch> {
    let count = 0;
    try {
      for await (const message of messages) {
        if (message.kind === Header.DICTIONARY) await this.#readDictionary(message);
        else if (message.kind === Header.RECORD_BATCH) {
          yield* this.#readBatch(message, count);
          count++;
        } else throw new Fault("a message is neither a record batch nor a dictionary");
      }
    } catch (error) {
      yield badBatch(this.#fields, `The Arrow data cannot be read from record batch ${count} on: ${faultOf(error)}.`);
    }
  }

  async *#readBatch(message: Message, number: number): AsyncGenerator<TableBatch> {
    let done = 0;
    try {
      const body = await this.#bodies.read(message, message.header, this.#schema, this.#wanted);
      for (const batch of this.#cut(body)) {
        done += batch.numRows;
        yield batch;
      }
    } catch (error) {
      if (error instanceof CutOff) throw error;
      const place = `Record batch ${number}, at byte ${message.offset}, is lost${done > 0 ? ` from its row ${done}` : ""}`;
      yield badBatch(this.#fields, `${place}: ${faultOf(error)}.`, message.bytes);
    }
  }

  *#cut({ numRows, arrays, size }: Body): Generator<TableBatch> {
    const perColumn = <Result>(work: (index: number) => Result): Result[] =>
      this.#fields.map((field, index) => inColumn(field, () => work(index)));
    const context = { shares: false, dictionary: (id: number): Dictionary => this.#dictionary(id) };
    const readers = perColumn((index) => arrayReader(arrays[index], this.#fields[index], context));
    const weigh = (start: number, end: number): number =>
      perColumn((index) => readers[index].weigh(start, end)).reduce((sum, weight) => sum + weight, 0);
    for (let start = 0, count = MAX_BATCH_ROWS; start < numRows; start += count, count *= 2) {
      count = Math.min(count, numRows - start, MAX_BATCH_ROWS);
      let weight = weigh(start, start + count);
      // A little too much is better than a second batch, for which both would have to be copied.
      while (count > 1 && weight > 1.5 * this.#batchBytes) {
        count = Math.max(1, Math.floor((count * this.#batchBytes) / weight));
        weight = weigh(start, start + count);
      }
      checkWeight(weight, size + this.#dictionaryBytes);
      context.shares = count === numRows;
      const columns = perColumn((index) => readers[index].read(start, start + count, null));
      yield { numRows: count, columns, bad: [] };
    }
  }

  async #readDictionary(message: Message): Promise<void> {
    const [id, batch, isDelta] = [message.header.integer(0, 8), message.header.table(1), message.header.flag(2)];
    const values = this.#entryFields.get(id);
    if (!values) return;
    const earlier = (isDelta && this.#dictionaries.get(id)) || new Dictionary(values.field.type);
    if (earlier instanceof Fault) return;
    try {
      if (!batch) throw new Fault("it has no data");
      const { arrays, size } = await this.#bodies.read(message, batch, [values], [0]);
      const context: Context = { shares: false, dictionary: (inner) => this.#dictionary(inner) };
      earlier.add(readWhole(arrays[0], values.field, context));
      this.#dictionaries.set(id, earlier);
      this.#dictionaryBytes += size;
    } catch (error) {
      if (error instanceof CutOff) throw error;
      this.#dictionaries.set(id, new Fault(`the dictionary at byte ${message.offset} is bad: ${faultOf(error)}`));
    }
  }

  /** A column that is all null so far needs no dictionary yet. */
  #dictionary(id: number): Dictionary {
    const found = this.#dictionaries.get(id);
    if (found instanceof Fault) throw found;
    return found ?? new Dictionary((this.#entryFields.get(id) as ArrowField).field.type);
  }
}
