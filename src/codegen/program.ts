import type { FieldPlan, LookupNode, MessagePlan, Plan } from "../plan/plan.ts";
import { addFieldTable, type FieldTable, groupFields, isWide } from "./field-table.ts";
import { Image } from "./image.ts";
import { buildKeyTable, type KeyTable } from "./key-table.ts";
import { MESSAGE_INFO } from "./memory-map.ts";
import { Patterns } from "./patterns.ts";

/** Above this many fields, writing all the code costs more than most jobs would spend on decoding. */
const MAX_EAGER_FIELDS = 400;

/** Whether some column reads the field, as each member is read by the column that shows its oneof. */
function isSelected({ readers, oneof }: FieldPlan): boolean {
  return readers.length > 0 || oneof?.nullable === true;
}

/** A tag's first byte holds the low four bits of its field number, below the continuation bit. */
function tagStartsOf({ fields }: MessagePlan): number {
  return fields.reduce((bits, { number }) => bits | (0x10000 << (number & 15)) | (number < 16 ? 1 << number : 0), 0);
}

/** What all modules of one plan share. Its image is complete before any code is written. */
export class Program {
  readonly plan: Plan;
  readonly image: Image;
  readonly patterns = new Patterns();
  /** Whether each routine is compiled only when the data first calls for it. */
  readonly isLazy: boolean;
  /** The most routines that modules can call through the table. */
  readonly maxLinked: number;
  readonly #enums = new Map<readonly number[], number>();
  readonly #infos = new Map<MessagePlan, number>();
  readonly #messages = new Map<number, MessagePlan>();
  readonly #fieldTables = new Map<MessagePlan, FieldTable>();
  readonly #keyTables = new Map<string, KeyTable>();

  /** `hash` must be the runtime's. */
  constructor(plan: Plan, hash: (key: Uint8Array) => number) {
    this.plan = plan;
    this.image = new Image(plan, this.patterns);
    const read = [...this.patterns.structs.map(({ message }) => message), ...plan.checks.values()];
    const messages = [...read, ...this.image.lookups.map(({ element }) => element)];
    for (const message of read.filter(isWide)) {
      const groups = groupFields(message, this.patterns);
      this.#fieldTables.set(message, { ...groups, address: addFieldTable(groups, this.image) });
    }
    const infos = new Map<string, number>();
    for (const node of this.image.structs) {
      const key = `${node.message.typeName} ${this.patterns.ofStruct(node)}`;
      if (!infos.has(key)) infos.set(key, this.#addInfo(node.message));
      this.image.setInfo(node, infos.get(key) as number);
    }
    for (const message of plan.checks.values()) this.#addInfo(message);
    for (const { element, key } of this.image.lookups) this.#addInfo(element, [key]);
    const fields = messages.flatMap((message) => message.fields);
    for (const field of fields) this.#addEnums(field);
    for (const lookup of this.image.lookups) {
      const pattern = this.patterns.ofReader(lookup);
      if (!this.#keyTables.has(pattern))
        this.#keyTables.set(pattern, buildKeyTable(lookup, this.image, this.patterns, hash));
    }
    this.isLazy = fields.length > MAX_EAGER_FIELDS || this.#fieldTables.size > 0;
    this.maxLinked = this.isLazy ? messages.length + plan.checks.size : 0;
  }

  /** The address of a closed enum's sorted numbers. */
  declaredNumbers(numbers: readonly number[]): number {
    return this.#enums.get(numbers) as number;
  }

  /** The address of the `MESSAGE_INFO` of a check or a lookup's element. Other messages have it in their nodes. */
  infoOf(message: MessagePlan): number {
    return this.#infos.get(message) as number;
  }

  messageAt(info: number): MessagePlan {
    return this.#messages.get(info) as MessagePlan;
  }

  /** For a wide message, which must be a check or that of a node in `patterns.structs`. */
  fieldTable(message: MessagePlan): FieldTable | undefined {
    return this.#fieldTables.get(message);
  }

  keyTable(lookup: LookupNode): KeyTable {
    return this.#keyTables.get(this.patterns.ofReader(lookup)) as KeyTable;
  }

  #addInfo(message: MessagePlan, selected: readonly FieldPlan[] = message.fields.filter(isSelected)): number {
    // No field has the number 0. It keeps the list from being empty, which the runtime's search needs.
    const info = new Int32Array([
      tagStartsOf(message),
      selected.length + 1,
      0,
      ...selected.map(({ number }) => number),
    ]);
    info.subarray(MESSAGE_INFO.selected / 4).sort();
    const address = this.image.data(info);
    this.#infos.set(message, address);
    this.#messages.set(address, message);
    return address;
  }

  #addEnums({ closedEnum }: FieldPlan): void {
    if (closedEnum && !this.#enums.has(closedEnum))
      this.#enums.set(closedEnum, this.image.data(Int32Array.from(closedEnum)));
  }
}
