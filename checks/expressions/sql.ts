/** Expression trees and values as DuckDB's SQL. Each place where the two languages differ is translated here. */
import { nanosOf, spell, type Time } from "../../test/expressions/support/scalars.ts";
import { COMPARISONS, type Expression, isFloat, isInteger, type Type } from "../../test/expressions/support/tree.ts";

export const SQL_TYPES: Record<string, string> = {
  int32: "INTEGER",
  uint32: "UINTEGER",
  int64: "BIGINT",
  uint64: "UBIGINT",
  float32: "FLOAT",
  float64: "DOUBLE",
  bool: "BOOLEAN",
  string: "VARCHAR",
  bytes: "BLOB",
  timestamp: "TIMESTAMP",
  duration: "INTERVAL",
  date: "DATE",
};

/** Thrown for an expression that SQL does not have. */
export const NOT_SQL = new Error("SQL has no such expression.");

function need(condition: unknown): void {
  if (!condition) throw NOT_SQL;
}

const quote = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** A value in the form that the plain evaluator holds it. */
export function valueToSql(value: unknown, type: Type): string {
  const { kind } = type;
  need(SQL_TYPES[kind]);
  if (value === null) return `NULL::${SQL_TYPES[kind]}`;
  if (kind === "string" || kind === "bytes") {
    const blob = `unhex('${Buffer.from(value as string, "latin1").toString("hex")}')`;
    return kind === "string" ? `decode(${blob})` : blob;
  }
  if (kind === "timestamp" || kind === "duration") need((value as Time).nanos % 1000 === 0);
  if (kind === "duration") return `to_microseconds(${nanosOf(value as Time, kind) / 1000n})`;
  const text = spell(value, isFloat(type) ? { kind: "float64" } : type);
  return `${quote(text.replace(/Z$/, ""))}::${SQL_TYPES[kind]}`;
}

/** DuckDB would go on where wirecol refuses a value. */
const only = (value: string, condition: string) =>
  `(CASE WHEN NOT (${condition}) THEN error('does not fit') ELSE ${value} END)`;

function inRange(value: string, kind: string): string {
  if (kind === "timestamp") return only(value, `year(${value}) BETWEEN 1 AND 9999`);
  return only(value, `abs(epoch_us(${value})) < 315576000001000000`);
}

function literalToSql({ type, value, text }: Expression, beside: Type | undefined): string {
  if (type.kind === "parameter") return text as string;
  if (type.kind !== "integer" && type.kind !== "decimal") return valueToSql(value, type);
  if (beside && isFloat(beside)) return `'${text}'::${SQL_TYPES[beside.kind]}`;
  // To DuckDB a number with an exponent is a DOUBLE, and would not compare exactly.
  need(!/e/i.test(text as string) && (text as string).length < 24);
  return `(${text})`;
}

export function toSql(node: Expression): string {
  const { op, args, type } = node;
  if (op === "path") return `"${node.text?.replaceAll("`", "")}"`;
  const from = args.find((arg) => arg.op !== "literal")?.type as Type;
  const meets = isFloat(type) && op !== "timestamp" ? type : from;
  const operands = args.map((arg) => (arg.op === "literal" ? literalToSql(arg, meets) : toSql(arg)));
  const [a, b] = operands;
  need(SQL_TYPES[type.kind]);

  if (COMPARISONS.includes(op)) {
    need(args.every((arg) => arg.type.kind !== "bytes") || args.every((arg) => arg.type.kind === "bytes"));
    return `(${a} ${op} ${b})`;
  }
  switch (op) {
    // SQL does not promise to stop at the first operand.
    case "and":
      return `(CASE WHEN NOT ${a} THEN false ELSE ${a} AND ${b} END)`;
    case "or":
      return `(CASE WHEN ${a} THEN true ELSE ${a} OR ${b} END)`;
    case "not":
      return `(NOT ${a})`;
    case "is null":
    case "is not null":
      return `(${a} ${op})`;
    case "in":
    case "not in":
      return `(${a} ${op} (${operands.slice(1)}))`;
    case "like":
    case "not like":
      return `(${a} ${op} ${b}${operands[2] ? ` ESCAPE ${operands[2]}` : ""})`;
    case "coalesce":
      return `coalesce(${operands.map((operand) => `${operand}::${SQL_TYPES[type.kind]}`)})`;
    case "+":
    case "-":
    case "*":
    case "/":
    case "negate": {
      const combine = (parts: string[]) => (op === "negate" ? `(-${parts[0]})` : `(${parts.join(` ${op} `)})`);
      // DuckDB overflows in the type of the operands, and divides floats as floats.
      if (isInteger(type)) return `${combine(operands.map((operand) => `${operand}::HUGEINT`))}::BIGINT`;
      if (op === "/") return combine(operands.map((operand) => `${operand}::DOUBLE`));
      return isFloat(type) ? combine(operands) : inRange(combine(operands), type.kind);
    }
    case "int32":
    case "int64":
      // DuckDB rounds what is not whole.
      if (from.kind === "string") return only(`${a}::${SQL_TYPES[op]}`, `${a}::DOUBLE = floor(${a}::DOUBLE)`);
      return isFloat(from) ? only(`${a}::${SQL_TYPES[op]}`, `${a} = floor(${a})`) : `${a}::${SQL_TYPES[op]}`;
    case "float32":
    case "float64":
      if (from.kind !== "string") return `${a}::${SQL_TYPES[op]}`;
      // DuckDB reads text that is too large as infinity.
      return only(`${a}::${SQL_TYPES[op]}`, `isfinite(${a}::${SQL_TYPES[op]}) OR ${a} ~ 'NaN|-?Infinity'`);
    case "floor":
    case "round":
      // DuckDB would give an integer another type.
      need(isFloat(from));
      return `${op}(${a})`;
    case "text":
      need(!isFloat(from) && from.kind !== "timestamp" && from.kind !== "duration");
      return from.kind === "bytes" ? `decode(${a})` : `${a}::VARCHAR`;
    case "hex":
      need(!isInteger(from));
      return `lower(hex(${a}))`;
    case "bytes":
      return `encode(${a})`;
    case "length":
      return `${from.kind === "bytes" ? "octet_length" : "strlen"}(${a})`;
    case "date":
      return `${a}::DATE`;
    case "timestamp": {
      const micros = { s: 1_000_000, ms: 1000, us: 1 }[args[1].value as string];
      need(micros && isInteger(from));
      return inRange(`make_timestamp((${a}::HUGEINT * ${micros})::BIGINT)`, "timestamp");
    }
    default:
      throw NOT_SQL;
  }
}

/** SQL that spells a result exactly, for `canonical` to be compared with. */
export function asText(sql: string, kind: string): string {
  const spelled = {
    float32: `(${sql})::DOUBLE`,
    string: `hex(${sql})`,
    bytes: `hex(${sql})`,
    timestamp: `epoch_us(${sql})`,
    duration: `epoch_us(${sql})`,
    date: `(${sql}) - DATE '1970-01-01'`,
  }[kind];
  return `(${spelled ?? sql})::VARCHAR`;
}

/** What DuckDB spelled, as `canonical` would give it. */
export function fromText(text: string | null, kind: string): unknown {
  return text !== null && kind.startsWith("float") ? Number(text.replace("inf", "Infinity")) : text;
}

/** One of wirecol's cells. */
export function canonical(cell: unknown, kind: string): unknown {
  if (cell === null || kind.startsWith("float")) return cell;
  if (kind === "string" || kind === "bytes")
    return Buffer.from(cell as string, "latin1")
      .toString("hex")
      .toUpperCase();
  if (kind !== "timestamp" && kind !== "duration") return String(cell);
  const nanos = nanosOf(cell as Time, kind);
  return nanos % 1000n === 0n ? String(nanos / 1000n) : `${nanos} ns`;
}
