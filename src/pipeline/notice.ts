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
