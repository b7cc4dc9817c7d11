import { type Advice, withAdvice } from "../advice.ts";

/** Something that the user should know and that does not stop the work. */
export interface Notice {
  readonly level: "info" | "warning";
  /** The reason followed by the advice. */
  readonly message: string;
  readonly reason: string;
  readonly advice: readonly Advice[];
}

export function notice(level: Notice["level"], reason: string, advice: readonly Advice[] = []): Notice {
  return { level, message: withAdvice(reason, advice), reason, advice };
}

/** The first items of a list that may be too long for a notice. */
export function listed(items: readonly (string | number)[], most: number, separator: string): string {
  return items.slice(0, most).join(separator) + (items.length > most ? " and more" : "");
}
