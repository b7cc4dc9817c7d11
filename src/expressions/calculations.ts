/** The type rules of arithmetic. */
import type { DataType } from "../columns/types.ts";
import { errorAt } from "../plan/scanner.ts";
import type { Schema } from "../schema/schema.ts";
import { asNumber, constant, meet } from "./constants.ts";
import { type Expression, literalOf, onElements } from "./expression.ts";
import { arithmetic, type Operator } from "./kernels/arithmetic.ts";
import { timeArithmetic, timeResult } from "./kernels/times.ts";
import { commonFloat, describe, FLOATS, isA, NUMBERS, requireKind, TIMES } from "./kinds.ts";
import type { Written } from "./syntax.ts";
import { startsWithDate } from "./time-literals.ts";

const TIME_CALCULATIONS: ReadonlySet<string> = new Set([
  "timestamp - timestamp",
  "timestamp + duration",
  "timestamp - duration",
  "duration + timestamp",
  "duration + duration",
  "duration - duration",
]);

export function calculation(written: Written, operator: Operator, pair: Expression[], schema: Schema): Expression {
  if (pair.some((operand) => isA(TIMES, operand))) return timeCalculation(written, operator, pair, schema);
  for (const operand of pair) {
    requireKind(NUMBERS, operand, `"${operator}" takes numbers`, "Convert it, as with int64() or float64().");
  }
  const float = operator === "/" ? "float64" : commonFloat(pair);
  const operands = float ? pair.map((operand) => asNumber(float, operand)) : pair;
  const type = { kind: float ?? "int64" };
  return onElements(written, { kernel: arithmetic(operator), takesConstants: true }, operands, { type });
}

export function negative(written: Written, operand: Expression, schema: Schema): Expression {
  const { type } = requireKind([...NUMBERS, "duration"], operand, '"-" takes a number or a duration');
  // Subtracting from zero would turn 0.0 into itself, and not into -0.0.
  if (isA(FLOATS, operand)) return calculation(written, "*", [constant(written, type, -1), operand], schema);
  const zero = constant(written, type, type.kind === "duration" ? { seconds: 0, nanos: 0 } : 0);
  return calculation(written, "-", [zero, operand], schema);
}

function timeCalculation(written: Written, operator: Operator, pair: Expression[], schema: Schema): Expression {
  const [left, right] = pair.map((operand) => meet(operand, timeTypeOf(operand), schema));
  if (!TIME_CALCULATIONS.has(`${left.type.kind} ${operator} ${right.type.kind}`)) {
    const rule = "Times can only be subtracted from each other, or moved by a duration such as '1.5s'.";
    throw errorAt(written, `"${operator}" does not take these: ${describe(left)}, and ${describe(right)}. ${rule}`);
  }
  const kernel = timeArithmetic(operator as "+" | "-");
  return onElements(written, { kernel, takesConstants: true }, [left, right], {
    type: timeResult(left.type, right.type),
  });
}

/** Either kind of time can meet a timestamp, so text goes by its own look. */
function timeTypeOf(operand: Expression): DataType {
  const literal = literalOf(operand);
  return { kind: literal?.kind === "text" && startsWithDate(literal.value) ? "timestamp" : "duration" };
}
