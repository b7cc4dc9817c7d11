/** Several readers or casts may look inside the same bytes. Only one of them counts the unknown fields there. */
import type { CastPlan, Reader } from "../plan/plan.ts";

/** The readers that leave the counting to another. A lookup sees only some elements, so it is the last choice. */
export function laterInspectors(readers: readonly Reader[]): ReadonlySet<Reader> {
  const whole = readers.filter((reader) =>
    ["struct", "check"].includes((reader.kind === "list" ? reader.item : reader).kind),
  );
  const lookups = readers.filter(({ kind }) => kind === "lookup");
  return new Set([...whole, ...lookups].slice(1));
}

/** Of the casts of an `Any`, only the one that it names reads its value. A cast of the bytes themselves always does. */
export function isLaterCast(cast: CastPlan, casts: readonly CastPlan[]): boolean {
  const first = casts.find(({ value, typeUrl }) => value === cast.value && typeUrl === null);
  return first !== undefined && first !== cast;
}
