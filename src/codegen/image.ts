import type {
  CaseNode,
  CastPlan,
  Check,
  ListNode,
  LookupNode,
  Plan,
  Reader,
  ReaderSet,
  StructNode,
} from "../plan/plan.ts";
import { NUMBER_FORMATS } from "../schema/field-types.ts";
import { isLaterCast, laterInspectors } from "./inspectors.ts";
import { IMAGE_ADDRESS, SLACK } from "./memory-map.ts";
import { NODE, NODE_BYTES, StorageKind } from "./node-record.ts";
import type { Patterns } from "./patterns.ts";

/** What has a node record. */
export type Node = Exclude<Reader, Check> | CaseNode | CastPlan;

export function nodesOf({ readers }: ReaderSet): Exclude<Reader, Check>[] {
  return readers.filter((reader) => reader.kind !== "check");
}

interface Surroundings {
  readonly table: number;
  /** The index of the word that counts the slots of nodes that cannot be absent here. */
  readonly rowBytesWord: number;
  readonly depth: number;
  /** Whether the unknown fields of casts here are counted. */
  readonly counts: boolean;
}

/** The data that a plan's code needs in memory: a record for each node, then constants such as keys. */
export class Image {
  /** The casts, each before those inside it. */
  readonly casts: CastPlan[] = [];
  /** The casts of bytes whose unknown fields are counted elsewhere. */
  readonly uncountedCasts = new Set<CastPlan>();
  readonly lookups: LookupNode[] = [];
  readonly structs: StructNode[] = [];
  readonly nodeCount: number;
  readonly #addresses = new Map<Node, number>();
  /** The numbers of packed lists, which live in their list's record. */
  readonly #items = new Set<Node>();
  readonly #patterns: Patterns;
  #words = new Int32Array(1024);
  #length = 0;

  constructor({ root }: Plan, patterns: Patterns) {
    this.#patterns = patterns;
    this.#add(root, { table: 0, rowBytesWord: 0, depth: -1, counts: true });
    this.nodeCount = this.#length / NODE_BYTES;
  }

  address(node: Node): number {
    return this.#addresses.get(node) as number;
  }

  isItem(node: Node): boolean {
    return this.#items.has(node);
  }

  /** A constant word of a node's record. */
  get(node: Node, name: keyof typeof NODE): number {
    return this.#words[wordIndex(this.address(node), name)];
  }

  setInfo(node: StructNode, info: number): void {
    this.#set(this.address(node), "info", info);
  }

  /** Adds constant data and gives its address. */
  data(data: Uint8Array | Int32Array): number {
    const address = this.#reserve(data.byteLength);
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    new Uint8Array(this.#words.buffer).set(bytes, address - IMAGE_ADDRESS);
    return address;
  }

  finish(): Uint8Array {
    this.#reserve(SLACK);
    return new Uint8Array(this.#words.buffer.slice(0, this.#length));
  }

  #reserve(bytes: number): number {
    const address = IMAGE_ADDRESS + this.#length;
    this.#length += Math.ceil(bytes / 16) * 16;
    if (this.#length > this.#words.byteLength) {
      const larger = new Int32Array(this.#length / 2);
      larger.set(this.#words);
      this.#words = larger;
    }
    return address;
  }

  #set(address: number, name: keyof typeof NODE, value: number): void {
    this.#words[wordIndex(address, name)] = value;
  }

  /** `members` are those of a oneof, whose nodes lie below its own. */
  #add(node: Node, around: Surroundings, members?: readonly ReaderSet[]): void {
    const address = this.#reserve(NODE_BYTES);
    this.#addresses.set(node, address);
    const { kind, width, itemWidth } = storageOf(node);
    const nullable = "nullable" in node && node.nullable ? 1 : 0;
    // A cast starts a parse of its own, with the whole allowance of depth.
    const depth = node.kind === "cast" ? -1 : around.depth + (node.kind === "struct" ? 1 : 0);
    const words = this.#words;
    const first = wordIndex(address, "values");
    words[first + NODE.kind / 4] = kind;
    words[first + NODE.width / 4] = width;
    words[first + NODE.itemWidth / 4] = itemWidth;
    words[first + NODE.nullable / 4] = nullable;
    words[first + NODE.table / 4] = around.table;
    words[first + NODE.depth / 4] = depth;
    if (node.kind === "struct") words[first + NODE.pattern / 4] = this.#patterns.ofStruct(node);
    const rowBytesWord = nullable || node.kind === "list" ? first + NODE.addedRowBytes / 4 : around.rowBytesWord;
    words[rowBytesWord] += width + nullable;
    if (around.table) words[wordIndex(around.table, "maxRowBytes")] += width + nullable;

    const { table, counts } = around;
    if (members) for (const member of members) this.#addReaders(member, { table, rowBytesWord, depth, counts });
    else if (kind >= StorageKind.TABLE) {
      this.#addChildren(node, { table: address, rowBytesWord: first + NODE.minRowBytes / 4, depth, counts });
    } else if (node.kind !== "number" && node.kind !== "bytes") {
      this.#addChildren(node, { table, rowBytesWord, depth, counts });
    }
    this.#set(address, "end", IMAGE_ADDRESS + this.#length);
  }

  #addChildren(node: Node, inside: Surroundings): void {
    if (node.kind === "list") this.#addItem(node, inside);
    else if (node.kind === "lookup") {
      this.lookups.push(node);
      for (const target of node.targets) this.#addReaders(target, inside);
    } else if (node.kind === "cast") {
      this.casts.push(node);
      if (!inside.counts) this.uncountedCasts.add(node);
      this.#addReaders(node, inside);
    } else if (node.kind === "struct") {
      this.structs.push(node);
      const { fields, casts } = node.message;
      const oneofs = new Map<CaseNode, ReaderSet[]>();
      for (const field of fields) {
        if (!field.oneof) this.#addReaders(field, inside);
        else if (!oneofs.get(field.oneof)?.push(field)) oneofs.set(field.oneof, [field]);
      }
      for (const [oneof, members] of oneofs) this.#add(oneof, inside, members);
      for (const cast of casts) this.#add(cast, { ...inside, counts: inside.counts && !isLaterCast(cast, casts) });
    }
  }

  #addItem(list: ListNode, inside: Surroundings): void {
    if (list.item.kind === "number") {
      this.#addresses.set(list.item, this.address(list));
      this.#items.add(list.item);
    } else this.#add(list.item, inside);
    if (list.key) this.#set(this.address(list), "key", this.address(list.key));
  }

  #addReaders({ readers }: ReaderSet, inside: Surroundings): void {
    const later = readers.length > 1 ? laterInspectors(readers) : undefined;
    for (const node of readers) {
      if (node.kind !== "check") this.#add(node, later?.has(node) ? { ...inside, counts: false } : inside);
    }
  }
}

function wordIndex(address: number, name: keyof typeof NODE): number {
  return (address - IMAGE_ADDRESS + NODE[name]) >>> 2;
}

interface Storage {
  readonly kind: StorageKind;
  readonly width: number;
  readonly itemWidth: number;
}

function storageOf(node: Node): Storage {
  switch (node.kind) {
    case "number":
      return { kind: StorageKind.NUMBER, width: NUMBER_FORMATS[node.type].width, itemWidth: 0 };
    case "bytes":
      return { kind: StorageKind.BYTES, width: 4, itemWidth: 1 };
    case "span":
      return { kind: StorageKind.SPAN, width: 8, itemWidth: 0 };
    case "case":
      return { kind: StorageKind.CASE, width: 4, itemWidth: 0 };
    case "list":
      if (node.sparse) return { kind: StorageKind.SPARSE_TABLE, width: 0, itemWidth: 4 };
      if (node.item.kind !== "number") return { kind: StorageKind.TABLE, width: 4, itemWidth: 0 };
      return { kind: StorageKind.NUMBER_LIST, width: 4, itemWidth: NUMBER_FORMATS[node.item.type].width };
    case "struct":
    case "lookup":
    case "cast":
      return { kind: StorageKind.STRUCT, width: 0, itemWidth: 0 };
  }
}
