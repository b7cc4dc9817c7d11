/** Finds where a field lies that a path named in the wrong place. */
import type { Advice } from "../advice.ts";
import type { MessageModel } from "../schema/model.ts";
import { MAX_STEPS } from "./path.ts";
import type { Token } from "./scanner.ts";

/** The option that a path was given in. */
export type PathOption = "fields" | "rows" | "where";

interface Route {
  readonly message: MessageModel;
  /** The steps that lead to the message, each with its dot. */
  readonly prefix: string;
  readonly enclosing: readonly MessageModel[];
}

/**
 * The steps from `root` to each message that has a field or a oneof called `name`, up to two. Routes multiply with
 * depth, but two routes to a type are enough to tell one result from several, so none is entered a third time.
 */
export function prefixesOf(root: MessageModel, name: string): string[] {
  const prefixes: string[] = [];
  const visits = new Map<MessageModel, number>();
  const queue: Route[] = [{ message: root, prefix: "", enclosing: [] }];
  for (const { message, prefix, enclosing } of queue) {
    const isHere = message.fields.some((field) => field.name === name || field.oneof?.name === name);
    if (isHere && prefixes.push(prefix) === 2) break;
    const inside = [...enclosing, message];
    for (const { name: step, message: inner } of message.fields) {
      if (!inner || inner.wellKnown || inside.includes(inner) || inside.length > MAX_STEPS) continue;
      const count = visits.get(inner) ?? 0;
      visits.set(inner, count + 1);
      if (count < 2) queue.push({ message: inner, prefix: `${prefix}${step}.`, enclosing: inside });
    }
  }
  return prefixes;
}

/** The whole path with the one prefix put before its faulty step. With none or several, there is no advice. */
export function adviseOnlyPath(
  prefixes: readonly string[],
  { source, at, name }: Token & { readonly name: string },
  option: PathOption,
): Advice[] {
  if (prefixes.length !== 1) return [];
  const whole = source.slice(0, at) + prefixes[0] + source.slice(at);
  return [{ purpose: `To reach the only "${name}"`, options: { [option]: option === "rows" ? whole : [whole] } }];
}
