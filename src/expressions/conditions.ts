/** The type rules of comparisons and logic. */
import { Zeros } from "../columns/absent.ts";
import { getBit } from "../columns/bitmap.ts";
import { concatColumns } from "../columns/concat.ts";
import { VALID_STRING } from "../columns/text.ts";
import { type Column, fits, type NumberKind } from "../columns/types.ts";
import { errorAt } from "../plan/scanner.ts";
import type { Schema } from "../schema/schema.ts";
import { asNumber, constant, floorOf, integerConstant, MAX_UINT64, MIN_INT64, meet } from "./constants.ts";
import { type Expression, literalOf, onElements, onInnermostList } from "./expression.ts";
import { type Comparison, compare, isIn, MIRRORED } from "./kernels/compare.ts";
import type { Kernel } from "./kernels/kernel.ts";
import { like } from "./kernels/like.ts";
import { all, any } from "./kernels/lists.ts";
import { and, isNull, not, or } from "./kernels/logic.ts";
import { BOOL } from "./kernels/strict.ts";
import { text } from "./kernels/text.ts";
import {
  commonFloat,
  describe,
  INTEGERS,
  isA,
  isSameType,
  NAMED,
  NUMBERS,
  requireKind,
  SCALARS,
  STRINGS,
} from "./kinds.ts";
import type { Literal, Written } from "./syntax.ts";

export function requireCondition(operand: Expression): Expression {
  const remedy = operand.nullable ? 'Compare it with a value, or write "is not null".' : "Compare it with a value.";
  return requireKind(["bool"], operand, "A condition is wanted here", remedy);
}

export function comparison(written: Written, operator: Comparison, pair: Expression[], schema: Schema): Expression {
  const [left, right] = pair;
  if (literalOf(left) && literalOf(right)) throw twoLiterals(written);
  if (literalOf(left)) return comparison(written, MIRRORED[operator], [right, left], schema);
  const literal = literalOf(right);
  if (literal?.kind === "decimal" && isA(INTEGERS, left)) {
    const [exact, bound] = integerBound(operator, literal);
    return comparison(written, exact, [left, integerConstant(literal, bound)], schema);
  }
  if (left.type.kind === "oneof" && operator !== "=" && operator !== "!=") {
    throw errorAt(written, 'The members of a oneof have no order. Write "=", "!=" or "in".');
  }
  const operands = comparable(written, left, right, schema);
  return onElements(written, { kernel: compare(operator), takesConstants: true }, operands, { type: BOOL });
}

export function membership(written: Written, [operand, ...values]: Expression[], schema: Schema): Expression {
  const literals = values.filter(literalOf);
  if (literalOf(operand) && literals.length > 0) throw twoLiterals(written);
  const others = values.filter((value) => !literalOf(value));
  const tests = others.map((value) => comparison(written, "=", [operand, value], schema));
  if (literals.length > 0) {
    const set = setOf(written, operand, literals, schema);
    tests.unshift(onElements(written, { kernel: isIn(set) }, [operand], { type: BOOL }));
  }
  return tests.length === 1 ? tests[0] : junction(written, "or", tests);
}

export function likeness(written: Written, operand: Expression, pattern: string, mark: string | null): Expression {
  const subject = isA(NAMED, operand)
    ? onElements(written, { kernel: text }, [operand], { type: VALID_STRING })
    : requireKind(STRINGS, operand, '"like" takes text', "Convert it with text().");
  return onElements(written, { kernel: like(pattern, mark) }, [subject], { type: BOOL });
}

export function junction(written: Written, kind: "and" | "or", operands: readonly Expression[]): Expression {
  const pair = kind === "and" ? and : or;
  const kernel: Kernel = (call, ...columns) => columns.reduce((left, right) => pair(call, left, right));
  const decides = ({ validity, values }: Column, row: number): boolean =>
    (!validity || getBit(validity, row)) && getBit(values as Uint8Array, row) === (kind === "or");
  return onElements(written, { kernel, decides }, operands.map(requireCondition), { type: BOOL });
}

export function negation(written: Written, operand: Expression): Expression {
  return onElements(written, { kernel: not }, [requireCondition(operand)], { type: BOOL });
}

export function nullTest(written: Written, operand: Expression): Expression {
  return onElements(written, { kernel: isNull }, [operand], { type: BOOL, nullable: false });
}

/** Whether a list itself is null; `undefined` where that could be taken for a test of its elements. */
export function nullListTest(written: Written, operand: Expression): Expression | undefined {
  const [outer, ...inner] = operand.lists;
  if (!outer?.nullable || operand.nullable || inner.some(({ nullable }) => nullable)) return undefined;
  const operation = { kind: "apply", kernel: isNull, operands: [operand], depth: 0 } as const;
  return { type: BOOL, nullable: false, lists: [], level: operand.level, written, operation };
}

/** Takes one level of list off a condition. */
export function quantifier(written: Written, name: "any" | "all", condition: Expression): Expression {
  const nullable = condition.nullable || condition.lists[condition.lists.length - 1].nullable;
  return onInnermostList(written, name === "any" ? any : all, [condition], { type: BOOL, nullable });
}

function twoLiterals(written: Written): Error {
  const remedy = "Text in quotes is never a field: write a name bare, or in backticks.";
  return errorAt(written, `This compares two literals. ${remedy}`);
}

/** The operands in types that `compare` takes. Only the right one can be a literal. */
function comparable(written: Written, left: Expression, given: Expression, schema: Schema): Expression[] {
  const right = meet(given, left.type, schema);
  const pair = [left, right];
  const areBoth = (kinds: typeof SCALARS): boolean => pair.every((operand) => isA(kinds, operand));
  const float = areBoth(NUMBERS) && commonFloat(pair);
  if (float) return pair.map((operand) => asNumber(float, operand));
  if (areBoth(STRINGS) || (areBoth(SCALARS) && isSameType(left.type, right.type))) return pair;
  if (areBoth([...INTEGERS, "enum"]) && !areBoth(["enum"])) return pair;
  throw errorAt(written, `These cannot be compared: ${describe(left)}, and ${describe(right)}. ${remedyFor(pair)}`);
}

function remedyFor(pair: readonly Expression[]): string {
  const has = (...kinds: typeof SCALARS): boolean => pair.some((operand) => isA(kinds, operand));
  if (has("struct", "message", "map")) return "Name a field or a key inside it.";
  const unquoted = pair.find(({ written }) => /^\d{4}-\d\d-\d\d$/.test(written.text));
  if (unquoted) return `Write a date in quotes: '${unquoted.written.text}'.`;
  if (has("date") && has("timestamp")) return "Convert the timestamp with date().";
  if (has("timestamp") && has(...NUMBERS)) return "Convert the number with timestamp(x, unit).";
  if (has("duration", "date") && has(...NUMBERS)) return "Write it as text, as in '1.5s' or '2027-01-04'.";
  if (has("bool")) return "Write true or false, with no quotes.";
  if (literalOf(pair[1])?.kind !== "text") return "Put text in quotes, or convert one side, as with text() or int64().";
  return "Write a number with no quotes, or convert the other side, as with text() or timestamp(x, unit).";
}

/** A comparison with an integer that holds for just the same integers as one with a decimal. */
function integerBound(operator: Comparison, literal: Literal & { kind: "decimal" }): [Comparison, bigint] {
  const { floor, isWhole } = floorOf(literal);
  const outcome = (holds: boolean): [Comparison, bigint] => [holds ? ">=" : "<", MIN_INT64];
  const isInRange = floor >= MIN_INT64 && floor <= MAX_UINT64;
  if (isWhole && isInRange) return [operator, floor];
  if (operator === "=" || operator === "!=") return outcome(operator === "!=");
  const wantsLess = operator.startsWith("<");
  return isInRange ? [wantsLess ? "<=" : ">", floor] : outcome(wantsLess === floor > 0n);
}

/** The literals in the operand's own type, less those that no value of it equals. */
function setOf(written: Written, operand: Expression, literals: readonly Expression[], schema: Schema): Column {
  const { type } = operand;
  const members = literals.flatMap((value) => {
    const literal = literalOf(value) as Literal;
    const isNumeric = literal.kind === "integer" || literal.kind === "decimal";
    if (!isNumeric || !isA([...INTEGERS, "enum"], operand)) return comparable(written, operand, value, schema)[1];
    const { floor, isWhole } = floorOf(literal);
    const kind = type.kind === "enum" ? "int32" : (type.kind as NumberKind);
    return isWhole && fits(kind, floor) ? constant(literal, type, floor) : [];
  });
  const columns = members.flatMap(({ operation }) => (operation.kind === "constant" ? operation.column : []));
  const zeros = new Zeros();
  return columns.length > 0 ? concatColumns(columns, zeros) : zeros.rows(0).column(type, false);
}
