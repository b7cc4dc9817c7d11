import type { FieldModel, MessageModel } from "../schema/model.ts";

/** The values of one field. Scalars stay encoded, as spans of one buffer that the whole tree shares. */
export interface FieldValues {
  readonly field: FieldModel;
  /** Start and end of each string, or of each run of one or more numbers. */
  spans: number[];
  messages: MessageValue[];
}

/** A parsed message: the fields that are set, in the order of their numbers. */
export class MessageValue {
  readonly model: MessageModel;
  readonly present: FieldValues[] = [];
  /** Triples: 0 and the span of a whole field, or a field number and the span of a varint from its packed run. */
  unknown: number[] | null = null;

  constructor(model: MessageModel) {
    this.model = model;
  }

  get(field: FieldModel): FieldValues | undefined {
    const index = this.#indexOf(field);
    return index < this.present.length && this.present[index].field === field ? this.present[index] : undefined;
  }

  /** The other member of this field's oneof that is set. */
  rival(field: FieldModel): FieldValues | undefined {
    return field.oneof
      ? this.present.find((values) => values.field.oneof === field.oneof && values.field !== field)
      : undefined;
  }

  /** Appends to a repeated field, or replaces the value of a singular one. */
  addSpan(field: FieldModel, start: number, end: number): void {
    const values = this.get(field);
    if (!values) this.#insert({ field, spans: [start, end], messages: NO_MESSAGES });
    else if (field.repeated) values.spans.push(start, end);
    else values.spans = [start, end];
  }

  /** Takes one value out of the run that was added last. */
  cutFromLastSpan(field: FieldModel, start: number, end: number): void {
    const { spans } = this.get(field) as FieldValues;
    const [first, last] = spans.splice(-2);
    if (first < start) spans.push(first, start);
    if (end < last) spans.push(end, last);
    if (spans.length === 0) this.remove(field);
  }

  /** A new element of a repeated field, or the one message of a singular field, to merge into. */
  addMessage(field: FieldModel): MessageValue {
    const values = this.get(field);
    if (values && !field.repeated) return values.messages[0];
    const message = new MessageValue(field.message as MessageModel);
    if (values) values.messages.push(message);
    else this.#insert({ field, spans: NO_SPANS, messages: [message] });
    return message;
  }

  remove(field: FieldModel): void {
    if (this.get(field)) this.present.splice(this.#indexOf(field), 1);
  }

  addUnknown(number: number, start: number, end: number): void {
    this.unknown ??= [];
    this.unknown.push(number, start, end);
  }

  #insert(values: FieldValues): void {
    const { present } = this;
    const rival = this.rival(values.field);
    if (rival) this.remove(rival.field);
    const index = this.#indexOf(values.field);
    if (index === present.length) present.push(values);
    else present.splice(index, 0, values);
  }

  /** The index of the field in `present`, or where to insert it. */
  #indexOf({ number }: FieldModel): number {
    const { present } = this;
    let high = present.length;
    // Fields mostly come in order.
    if (high === 0 || present[high - 1].field.number < number) return high;
    let low = 0;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (present[middle].field.number < number) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

const NO_SPANS: number[] = [];
const NO_MESSAGES: MessageValue[] = [];
