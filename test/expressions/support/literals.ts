/** Random literals, each with the value that it stands for beside a given type. */
import { times } from "../../support/lists.ts";
import type { Random } from "../../support/random.ts";
import { INTEGERS, WORDS } from "./records.ts";
import { toLatin1 } from "./scalars.ts";
import { type Expression, isFloat, isInteger, type Type } from "./tree.ts";

export function literal(text: string, type: Type, value: unknown): Expression {
  return { op: "literal", args: [], type, nullable: false, levels: [], text, value };
}

const singleQuoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** Text that a function or `like` takes as it is. */
export const parameter = (text: string) => literal(singleQuoted(text), { kind: "parameter" }, text);

const DECIMALS = [
  ...["0.1", "1.5", "-2.5", "0.5", "2.0", "-0.0", "-0.3", "2e-3", "1E3", "1000.25", "1e21", "-1e30", "16777217.0"],
  ...["2147483647.5", "9007199254740992.5", "9007199254740993.0", "9223372036854775807.5", "-9223372036854775808.5"],
  ...["18446744073709551614.5", "1.00000005960464477539062501"],
];

const TIMES: Record<string, readonly (readonly [string, bigint, number])[]> = {
  timestamp: [
    ["1970-01-01", 0n, 0],
    ["1970-01-01T00:00:01Z", 1n, 0],
    ["1969-12-31T23:59:59.5Z", -1n, 500_000_000],
    ["1969-12-31T23:59:59.999999999Z", -1n, 999_999_999],
    ["1969-12-30T19:00:00-05:00", -86_400n, 0],
    ["2027-01-04T15:00:00+05:30", 1_799_055_000n, 0],
    ["2000-02-29", 951_782_400n, 0],
    ["0001-01-01T00:00:00Z", -62_135_596_800n, 0],
    ["9999-12-31T23:59:59.999999Z", 253_402_300_799n, 999_999_000],
  ],
  duration: [
    ["0s", 0n, 0],
    ["1.5s", 1n, 500_000_000],
    ["-0.5s", 0n, -500_000_000],
    ["-1.000001s", -1n, -1000],
    ["0.000000001s", 0n, 1],
    ["86400s", 86_400n, 0],
  ],
};

const DATES = ["1970-01-01", "1969-12-31", "1969-12-30", "2027-01-04", "2000-02-29", "0001-01-01", "9999-12-31"];

export function literalFor(random: Random, type: Type): Expression {
  const { kind, names } = type;
  const quoted = (text: string, value: unknown) =>
    literal(random.chance(0.7) ? singleQuoted(text) : JSON.stringify(text), type, value);
  if (isInteger(type) || isFloat(type)) {
    const decimal = random.pick(DECIMALS);
    if (random.chance(isFloat(type) ? 0.6 : 0.2)) return literal(decimal, { kind: "decimal" }, decimal);
    const integer = random.pick(INTEGERS[Number(random.chance(0.3))]);
    return literal(String(integer), { kind: "integer" }, integer);
  }
  if (names) {
    const [number, name] = random.pick([...names]);
    return quoted(name, number);
  }
  if (kind === "bool") return random.pick([true, false].map((value) => literal(String(value), type, value)));
  if (kind === "date") return random.pick(DATES.map((text) => quoted(text, Date.parse(text) / 86_400_000)));
  if (TIMES[kind]) {
    const [text, seconds, nanos] = random.pick(TIMES[kind]);
    return quoted(text, { seconds, nanos });
  }
  const word = random.pick(WORDS[Number(random.chance(0.3))]);
  return quoted(word, toLatin1(word));
}

/** The operands of `like` after the first. */
export function patternFor(random: Random, { names }: Type): Expression[] {
  const hasEscape = random.chance(0.3);
  const words = names ? ["TEA", "T", "A", "L", "t", "r", "7"] : ["a", "b", "t", "tea", "pot", "é", "1", "0", "\\", "."];
  const pieces = ["%", "%", "%", "%", "%", "_", "_", "_", ...words, ...(hasEscape ? ["!%", "!_", "!!"] : [])];
  const pattern = parameter(times(random.pick([0, 1, 2, 2, 2, 3, 3, 5]), () => random.pick(pieces)).join(""));
  return hasEscape ? [pattern, parameter("!")] : [pattern];
}
