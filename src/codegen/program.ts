import type { FieldPlan, ListNode, LookupNode, MessagePlan, Plan } from "../plan/plan.ts";
import { addFieldTable, type FieldTable, groupFields, isWide } from "./field-table.ts";
import { Image } from "./image.ts";
import { buildKeyTable, type KeyTable } from "./key-table.ts";
import { MASK_STATE_BYTES, MESSAGE_INFO } from "./memory-map.ts";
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

/** One of the plan's masks, as the code sees it. */
export interface MaskPlace {
  /** Its index in `Plan.masks`. */
  readonly index: number;
  readonly list: ListNode;
  /** The address of its `MASK_STATE`. */
  readonly state: number;
}

/** What all modules of one plan share. Its image is complete before any code is written. */
export class Program {
  readonly plan: Plan;
  readonly image: Image;
  readonly patterns: Patterns;
  /** The plan's masks but for those of numbers, which hold nothing that could be left unread. */
  readonly masks: readonly MaskPlace[];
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
    this.patterns = new Patterns(plan.masks);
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
    this.masks = plan.masks.flatMap(({ level, field }, index) => {
      const list = plan.levels[level];
      if (list.item.kind === "number") return [];
      for (const reader of field.readers) {
        if (reader.kind !== "list" || !reader.key || reader.item.kind !== "struct") continue;
        this.#addInfo(reader.item.message, reader.item.message.fields.slice(0, 1));
      }
      return { index, list, state: this.image.data(new Uint8Array(MASK_STATE_BYTES)) };
    });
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

  maskOf(field: FieldPlan): MaskPlace | undefined {
    return this.masks.find(({ index }) => this.plan.masks[index].field === field);
  }

  /**
   * The address of the `MESSAGE_INFO` of a check, a lookup's element or an unwanted map entry. Other messages have it in
   * their nodes.
   */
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
