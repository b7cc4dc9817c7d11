/** Parquet's schema as our fields, with the levels that say where each is present. */
import { childFields, type Field } from "../../columns/types.ts";
import { Fault } from "../../formats/fault.ts";
import type { Typed } from "../../formats/original/widen.ts";
import { Element, Logical, Repetition } from "../../formats/parquet/ids.ts";
import type { ThriftValue } from "../../formats/parquet/thrift.ts";
import { MAX_ARROW_DEPTH } from "../../limits.ts";
import { listOf, mapOf, structOf } from "../typed.ts";
import { type Annotation, annotationOf, leafType, type Storage, storageOf } from "./leaf-types.ts";

/** Each value of a leaf, and each null or empty list above one, is an entry with two levels. */
interface Levels {
  /** An entry starts a row of this node if its repetition level is at most this, and its definition at least `slot`. */
  readonly repetition: number;
  readonly slot: number;
  /** The least definition level of a row that is not null. */
  readonly definition: number;
}

/** Its children match the `childFields` of its type, unless it is a leaf. */
export interface Node extends Levels {
  readonly field: Field;
  readonly children: readonly Node[];
  /** `index` is that of its chunk in each row group. */
  readonly leaf?: Storage & { readonly index: number };
}

export type Leaf = Node & Required<Pick<Node, "leaf">>;

interface Tree {
  readonly name: string;
  readonly repetition: number;
  readonly annotation: Annotation;
  readonly children: readonly Tree[];
  readonly leaf?: Node["leaf"];
}

const JSON_EXTENSION = { "ARROW:extension:name": "arrow.json", "ARROW:extension:metadata": "" };

/** `hints` are the fields of the embedded Arrow schema. */
export function readSchema(elements: readonly ThriftValue[], hints: readonly Field[]): Node[] {
  let [next, leaves] = [0, 0];
  // The tree is listed depth first.
  function visit(depth: number): Tree {
    if (next === elements.length || depth > MAX_ARROW_DEPTH) throw new Fault("its schema is cut off or too deep");
    const element = elements[next++];
    const { parts } = element;
    const children: Tree[] = [];
    for (let left = parts[Element.NUM_CHILDREN]?.integer ?? 0; left > 0; left--) children.push(visit(depth + 1));
    const name = parts[Element.NAME]?.text ?? "";
    const tree = {
      name,
      repetition: parts[Element.REPETITION]?.integer ?? 0,
      annotation: annotationOf(element),
      children,
    };
    if (depth === 0 || children.length > 0 || !parts[Element.TYPE]) return tree;
    const storage = storageOf(element);
    if (!storage) throw new Fault(`the field ${JSON.stringify(name)} has an invalid type`);
    return { ...tree, leaf: { ...storage, index: leaves++ } };
  }
  const root = visit(0);
  if (next < elements.length) throw new Fault("its schema has fields that belong to no column");
  return members(root, { repetition: 0, slot: 0, definition: 0 }, hints);
}

export function leavesOf(node: Node): Leaf[] {
  return node.leaf ? [node as Leaf] : node.children.flatMap(leavesOf);
}

function members({ children }: Tree, levels: Levels, hints: readonly Field[]): Node[] {
  return children.map((child, at) => nodeOf(child, levels, hints[at]?.name === child.name ? hints[at] : undefined));
}

function nodeOf(tree: Tree, above: Levels, hint: Field | undefined): Node {
  const { name, repetition, annotation, children, leaf } = tree;
  const nullable = repetition === Repetition.OPTIONAL;
  const levels = { ...above, definition: above.definition + Number(nullable) };
  const inner = { repetition: levels.repetition + 1, slot: levels.definition + 1, definition: levels.definition + 1 };
  const hints = hint ? childFields(hint.type) : [];
  function node(typed: Typed, nodes: readonly Node[]): Node {
    const isAlike = hint?.type.kind === typed.type.kind;
    const metadata = (isAlike && hint.metadata) || (annotation.id === Logical.JSON && JSON_EXTENSION);
    const layout = isAlike && hint.layout;
    const field = { name, ...typed, nullable, ...(metadata && { metadata }), ...(layout && { layout }) };
    return { ...levels, field, children: nodes };
  }
  function list(element: Tree): Node {
    const item = nodeOf(element, inner, hints[0]);
    const original = hint?.original?.kind === "fixedList" && hint.original;
    return node({ type: listOf(item.field), ...(original && { original }) }, [item]);
  }

  if (repetition === Repetition.REPEATED) return list(required(tree));
  if (leaf) return { ...node(leafType(leaf, annotation, hint), []), leaf };
  const repeated = children.length === 1 && children[0].repetition === Repetition.REPEATED && children[0];
  if (repeated && annotation.id === Logical.MAP && repeated.children.length === 2) {
    const parts = hints[0] ? childFields(hints[0].type) : [];
    const [key, value] = repeated.children.map((child, at) => nodeOf(child, inner, parts[at]));
    const typed = mapOf(key.field, value.field);
    return node(typed, [{ ...inner, field: childFields(typed.type)[0], children: [key, value] }]);
  }
  if (repeated && (annotation.id === Logical.LIST || annotation.id === Logical.MAP)) {
    return list(isElement(repeated, name) ? required(repeated) : repeated.children[0]);
  }
  const nodes = members(tree, levels, hints);
  return node(structOf(nodes.map(({ field }) => field)), nodes);
}

/** Older writers leave out the level between a list and its element. These are the rules of LogicalTypes.md. */
function isElement({ name, children }: Tree, list: string): boolean {
  return (
    children.length !== 1 ||
    children[0].repetition === Repetition.REPEATED ||
    name === "array" ||
    name === `${list}_tuple`
  );
}

function required(tree: Tree): Tree {
  return { ...tree, repetition: Repetition.REQUIRED };
}
