/** What the columns of a plan allow to be done with the lists on the path of its rows. */
import type { ColumnPlan, FieldPlan, LevelMask, ListNode, Reader, Split, View } from "./plan.ts";
import type { Site } from "./tree.ts";

/**
 * A message can be split where `rows` starts at a top-level list of which each occurrence is one whole element, and no
 * column of the record looks into that list.
 */
export function splitOf([root, first]: readonly ListNode[], columns: readonly ColumnPlan[]): Split | null {
  if (!first || first.key || first.item.kind === "number" || root.item.kind !== "struct") return null;
  const { fields } = root.item.message;
  const field = fields.find(({ readers }) => readers.includes(first));
  if (!field || field.type === "group" || field.readers.some(({ kind }) => kind === "lookup")) return null;
  if (columns.some(({ view }) => looksInto(view, field.readers))) return null;
  const isContext = (other: FieldPlan): boolean =>
    other !== field && (other.readers.length > 0 || other.oneof !== null);
  return { fieldNumber: field.number, contextFields: fields.filter(isContext).map(({ number }) => number) };
}

/** The split that suits two plans of the same rows. */
export function commonSplit(a: Split | null, b: Split | null): Split | null {
  return a && b && { ...a, contextFields: [...new Set([...a.contextFields, ...b.contextFields])] };
}

/** An element that gives no row can be left unread, unless a column of some other row shows it. */
export function maskableLevels(lists: readonly Site[], columns: readonly ColumnPlan[]): LevelMask[] {
  return lists
    .map(({ readerSet }, index) => ({ level: index + 1, field: readerSet as FieldPlan }))
    .filter(({ field }) => !columns.some(({ view }) => looksInto(view, field.readers)));
}

/** Whether a view shows elements of the list that these readers fill, other than the row's own. */
function looksInto(view: View, readers: readonly Reader[]): boolean {
  if (view.kind === "struct") return view.children.some((child) => looksInto(child, readers));
  return "item" in view && (readers.includes(view.node) || looksInto(view.item, readers));
}
