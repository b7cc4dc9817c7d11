import { wireTypeOf } from "../schema/field-types.ts";
import { classify } from "./classify.ts";
import type { Evidence, FieldEvidence, MessageEvidence } from "./evidence.ts";

/** How many times a path must lead to a similar message to count as recursion. Shallower nesting stays as columns. */
const TURNS = 3;
const LONGEST_CYCLE = 6;

/**
 * Where the same fields lead again and again to messages that agree, points the last of them back at the first message.
 * What was known of the deeper ones is dropped, so if this returns true the input must be walked once more.
 */
export function foldRecursion({ root, overrides }: Evidence): boolean {
  let folded = false;
  const isOverridden = ({ path }: FieldEvidence): boolean =>
    [...overrides.keys()].some((key) => key.startsWith(`${path}.`));

  function visit(message: MessageEvidence, above: MessageEvidence[], route: number[]): void {
    for (const field of message.fields.values()) {
      const child = messageIn(field);
      if (!child) continue;
      const [chain, numbers] = [
        [...above, message],
        [...route, field.number],
      ];
      // Never the root: should the guess fail, a field can fall back on bytes and a record cannot.
      const ancestor = chain.find(
        (candidate, depth) =>
          depth > 0 && chain.length - depth <= LONGEST_CYCLE && recurs(candidate, child, numbers.slice(depth)),
      );
      if (ancestor && !isOverridden(field)) {
        field.message = ancestor;
        folded = true;
      } else visit(child, chain, numbers);
    }
  }

  visit(root, [], []);
  return folded;
}

function messageIn(field: FieldEvidence | undefined): MessageEvidence | null {
  return field?.message && ["message", "group"].includes(classify(field)) ? field.message : null;
}

function recurs(ancestor: MessageEvidence, child: MessageEvidence, route: readonly number[]): boolean {
  const turns = [ancestor, child];
  while (turns.length <= TURNS) {
    let next: MessageEvidence | null = turns[turns.length - 1];
    for (const number of route) next = messageIn(next?.fields.get(number));
    if (!next) return false;
    turns.push(next);
  }
  return turns.every((turn, index) => turns.slice(0, index).every((earlier) => agree(earlier, turn)));
}

/** Whether two messages could be of one type. `deeper` has no cycles yet, so the recursion ends. */
function agree(upper: MessageEvidence, deeper: MessageEvidence): boolean {
  for (const field of deeper.fields.values()) {
    const other = upper.fields.get(field.number);
    if (!other) continue;
    const [type, otherType] = [classify(field), classify(other)];
    if (wireTypeOf(type) !== wireTypeOf(otherType)) return false;
    const [inner, otherInner] = [messageIn(field), messageIn(other)];
    if (
      inner && otherInner ? !agree(otherInner, inner) : (inner && !isBlank(other)) || (otherInner && !isBlank(field))
    ) {
      return false;
    }
  }
  return true;
}

/** Whether a field has shown nothing of what its payloads are. */
function isBlank({ payloads, tooDeep, failures }: FieldEvidence): boolean {
  return payloads.count === 0 || (tooDeep && failures === 0);
}
