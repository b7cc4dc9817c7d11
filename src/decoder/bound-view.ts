import type { Image, Node } from "../codegen/image.ts";
import { ENTRY, nodeIndex } from "../codegen/node-record.ts";
import { type ArrayType, arrayTypeOf, childFields, type DataType } from "../columns/types.ts";
import type { Plan, View } from "../plan/plan.ts";

/** The `nodeIndex` where a view has no such node. */
export const NO_NODE = -1;

export interface BoundViews {
  readonly columns: readonly BoundView[];
  /** The node of each of the plan's levels. */
  readonly levels: readonly number[];
  readonly rowPresence: number;
  /** The node of each of the plan's keys. */
  readonly keys: readonly number[];
}

export function bindViews({ columns, levels, rowPresence, keys }: Plan, image: Image): BoundViews {
  return {
    columns: columns.map(({ view, field }) => new BoundView(view, field.type, image)),
    levels: levels.map((node) => indexOf(node, image)),
    rowPresence: indexOf(rowPresence, image),
    keys: keys.map(({ node }) => indexOf(node, image)),
  };
}

/** A view with its type and its nodes looked up once, since a wide schema has hundreds to go through in each batch. */
export class BoundView {
  readonly view: View;
  readonly kind: Exclude<View["kind"], "values"> | "numbers" | "bits" | "bytes";
  readonly type: DataType;
  readonly presence: number;
  readonly nullable: boolean;
  readonly node: number;
  /** Which of the node's buffers holds numbers or bits, and the array for numbers. */
  readonly part: number;
  readonly arrayType: ArrayType | undefined;
  readonly #image: Image;
  #children: readonly BoundView[] | undefined;

  constructor(view: View, type: DataType, image: Image) {
    const node = "node" in view ? view.node : null;
    const values = node?.kind === "bytes" ? "bytes" : type.kind === "bool" ? "bits" : "numbers";
    this.view = view;
    this.kind = view.kind === "values" ? values : view.kind;
    this.type = type;
    this.presence = indexOf(view.presence, image);
    this.nullable = view.presence !== null || view.kind === "sparse";
    this.node = indexOf(node, image);
    this.part = node && image.isItem(node) ? ENTRY.items : ENTRY.values;
    this.arrayType = this.kind === "numbers" ? arrayTypeOf(type) : undefined;
    this.#image = image;
  }

  /** A struct's fields, or the item of any other view. They are bound when some batch first has them. */
  get children(): readonly BoundView[] {
    this.#children ??= this.#bindChildren();
    return this.#children;
  }

  #bindChildren(): BoundView[] {
    const { view, type } = this;
    if (view.kind === "element" || view.kind === "sparse") return [new BoundView(view.item, type, this.#image)];
    const views = view.kind === "struct" ? view.children : view.kind === "list" ? [view.item] : [];
    return childFields(type).map((field, index) => new BoundView(views[index], field.type, this.#image));
  }
}

function indexOf(node: Node | null, image: Image): number {
  return node ? nodeIndex(image.address(node)) : NO_NODE;
}
