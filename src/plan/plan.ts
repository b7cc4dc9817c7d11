/**
 * A plan has two halves, both plain data. The reader tree says what the generated code does with each field; paths
 * that share a field share its reader. The views say how the readers' buffers make up each column.
 */
import type { CarriedLayout } from "../columns/carried.ts";
import type { Occurrence } from "../columns/occurrence.ts";
import type { Field } from "../columns/types.ts";
import type { FieldType, NumberType } from "../schema/field-types.ts";

export interface Plan {
  /** The records, as a list of messages. */
  readonly root: ListNode;
  /** For each type whose bytes are kept, how to check them. */
  readonly checks: ReadonlyMap<string, MessagePlan>;
  /** The lists from `root` down to the one whose elements are the rows. */
  readonly levels: readonly ListNode[];
  /** Where the rows are a singular field, the node that says which elements of the last level have it. */
  readonly rowPresence: Presence;
  /** The levels below the records whose elements a run can be told to leave unread, in rising order. */
  readonly masks: readonly LevelMask[];
  /** Those that expressions read, and then those that paths select. */
  readonly columns: readonly ColumnPlan[];
  readonly keys: readonly SelectedKey[];
  readonly split: Split | null;
}

/** How a decoder that the pipeline makes for itself differs from one of `compile`. Plain data. */
export interface PlanVariant {
  /** Prunes the columns to those that occur. The other fields are only checked. */
  readonly occurrence?: Occurrence;
  /** Makes sparse columns of the messages in oneofs of so many members or more. Only text formats can write those. */
  readonly sparseFrom?: number;
  /** Pairs of a name and an expression. Where given, they are the only names that fields and conditions can use. */
  readonly definitions?: readonly (readonly [name: string, expression: string])[];
  /** The columns that `@name` stands for. Every run must then be given them. */
  readonly carried?: CarriedLayout;
}

/** A map key or a match that a path looks up. */
export interface SelectedKey {
  /** The path up to it, as written. */
  readonly text: string;
  /** It is present where the key was found. */
  readonly node: ValueNode;
}

/** A level, and the repeated field that its elements come from. */
export interface LevelMask {
  readonly level: number;
  readonly field: FieldPlan;
}

/** How one huge message can be decoded an element at a time. */
export interface Split {
  /** The top-level repeated field that `rows` goes through. */
  readonly fieldNumber: number;
  /** The other top-level fields that the columns depend on. */
  readonly contextFields: readonly number[];
}

export interface ColumnPlan {
  readonly field: Field;
  readonly view: View;
  /** The index in `levels` of the list that has one value of this column for each element. */
  readonly level: number;
  /** Set if the view is never null itself, and the column is null where the record is. */
  readonly takesRecordValidity?: boolean;
}

export interface MessagePlan {
  readonly typeName: string;
  /** Every field of the type, selected or not, since any other field number counts as unknown. */
  readonly fields: readonly FieldPlan[];
  readonly casts: CastPlan[];
}

/** The readers of one field, cast or key. Each gets every value; with none, values are skipped unread. */
export interface ReaderSet {
  readonly readers: Reader[];
}

export interface FieldPlan extends ReaderSet {
  readonly name: string;
  readonly number: number;
  readonly type: FieldType;
  readonly repeated: boolean;
  /** The form that writers use. Both are accepted. */
  readonly packed: boolean;
  readonly validatesUtf8: boolean;
  /** The declared numbers of a closed enum, sorted. Any other number is an unknown field. */
  readonly closedEnum: readonly number[] | null;
  /** For a map whose values are a closed enum, the check of an entry: an undeclared number makes all of it unknown. */
  closedEntry: MessagePlan | null;
  /** Set on all members of a oneof once one is read, since each clears the others. */
  oneof: CaseNode | null;
}

/** Reads bytes as a message when the record has ended, because a later occurrence may still replace them. */
export interface CastPlan extends ReaderSet {
  readonly kind: "cast";
  readonly typeName: string;
  readonly value: SpanNode;
  /** For an `Any`, the field that must name the type. */
  readonly typeUrl: SpanNode | null;
}

export type Reader = ValueNode | ListNode | SpanNode | LookupNode | Check;
export type ValueNode = NumberNode | BytesNode | StructNode;

export interface NumberNode {
  readonly kind: "number";
  readonly type: NumberType;
  readonly nullable: boolean;
}

export interface BytesNode {
  readonly kind: "bytes";
  readonly nullable: boolean;
  /** Occurrences of a message merge, which on the wire is concatenation. Otherwise the last wins. */
  readonly merges: boolean;
}

/** A message whose fields share its row number, so that merging and "the last value wins" need no code. */
export interface StructNode {
  readonly kind: "struct";
  readonly nullable: boolean;
  readonly message: MessagePlan;
}

export interface ListNode {
  readonly kind: "list";
  readonly item: ValueNode;
  /** For a map, the entries' keys: the last duplicate replaces the earlier. */
  key: NumberNode | BytesNode | null;
  /** Whether it holds a singular message, with one element for each row that has it and no slot in the other rows. */
  readonly sparse: boolean;
}

/** Where the last value lies in the input. */
export interface SpanNode {
  readonly kind: "span";
}

/** Sends each element of a repeated message to the target that its key field names, if there is one. */
export interface LookupNode {
  readonly kind: "lookup";
  /** The element's type, with no readers. */
  readonly element: MessagePlan;
  readonly key: FieldPlan;
  /** Whether an element without the key field has the zero key, as opposed to none. */
  readonly defaultsKey: boolean;
  /** The numbers of the fields that clear the key, in its oneof. */
  readonly rivals: readonly number[];
  readonly targets: LookupTarget[];
}

export interface LookupTarget extends ReaderSet {
  /** Text as UTF-8, a number in little-endian order. */
  readonly key: Uint8Array;
}

/** Checks that bytes are a valid message, and keeps nothing. */
export interface Check {
  readonly kind: "check";
  /** The key in `Plan.checks`; `null` for a string or a packed run, which need no plan. */
  readonly typeName: string | null;
}

/** The field number of the oneof member that is set, or 0. */
export interface CaseNode {
  readonly kind: "case";
  readonly name: string;
  /** Whether it is a column itself, with a validity bitmap. */
  nullable: boolean;
}

/** The node whose validity a column takes: the last nullable one on its path since the last list. */
export type Presence = ValueNode | CaseNode | null;

/** How to make a column. Its type is that of the `Field` it goes with, and its parts match that field's children. */
export type View = { readonly presence: Presence } & (
  | { readonly kind: "values"; readonly node: NumberNode | BytesNode | CaseNode }
  | { readonly kind: "struct"; readonly children: readonly View[] }
  | { readonly kind: "list"; readonly node: ListNode; readonly item: View }
  /** A struct that has values only for the rows in which it is not null. */
  | { readonly kind: "sparse"; readonly node: ListNode; readonly item: View }
  /** One element of a list. */
  | { readonly kind: "element"; readonly node: ListNode; readonly item: View; readonly index: number }
  /** Each element's position in its list. */
  | { readonly kind: "index"; readonly node: ListNode }
  /** True where a message without fields is present. */
  | { readonly kind: "marker" }
  | { readonly kind: "json"; readonly node: BytesNode; readonly typeName: string }
);
