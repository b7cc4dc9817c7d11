import type { RecordTest } from "../framing/types.ts";
import type { MessageModel } from "../schema/model.ts";
import { Action, Verdict, Walk } from "../schema/walk.ts";

/** How many fields of a record are looked at. */
const MAX_FIELDS = 64;

/** Tells records of a type from other bytes that parse. With `allowUnknown`, a record need have no declared field. */
export function recordTest(type: MessageModel, allowUnknown: boolean = false): RecordTest {
  let hasKnown = false;
  let onKnown: Action = Action.STOP;
  const walk = new Walk({
    field({ field }: Walk): Action {
      hasKnown ||= field !== null;
      // Bad text makes a record bad, but it is still a record, and long text would cost time.
      return field && (onKnown === Action.STOP || field.type !== "string") ? onKnown : Action.SKIP;
    },
  });
  const test = (action: Action, data: Uint8Array, start: number, end: number): boolean => {
    [hasKnown, onKnown, walk.fieldsLeft] = [false, action, MAX_FIELDS];
    return walk.run(type, data, start, end) !== Verdict.MALFORMED && (hasKnown || start === end);
  };
  return {
    hasKnownField: (data, start, end) => allowUnknown || test(Action.STOP, data, start, end),
    isRecord: (data, start, end) => test(Action.READ, data, start, end),
  };
}
