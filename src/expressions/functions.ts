/** The table of functions, with the type rules of each. */

import { getBit } from "../columns/bitmap.ts";
import { VALID_STRING } from "../columns/text.ts";
import type { Column, DataType, NumberKind, TimeUnit } from "../columns/types.ts";
import { isScalarLike } from "../plan/resolve.ts";
import { errorAt } from "../plan/scanner.ts";
import { JSON_TYPE } from "../reflect/json-column.ts";
import { declaredDefault } from "../schema/fields.ts";
import type { Schema } from "../schema/schema.ts";
import { didYouMean } from "../suggest.ts";
import { quantifier } from "./conditions.ts";
import { asNumber, constant, meet, type Scalar } from "./constants.ts";
import {
  columnType,
  commonLists,
  type Expression,
  literalOf,
  onElements,
  onInnermostList,
  shapeOf,
} from "./expression.ts";
import { floor, round } from "./kernels/arithmetic.ts";
import { coalesce } from "./kernels/coalesce.ts";
import { json } from "./kernels/json.ts";
import type { Kernel } from "./kernels/kernel.ts";
import { length, only, toMap } from "./kernels/lists.ts";
import { child } from "./kernels/structs.ts";
import { base64, hex, text } from "./kernels/text.ts";
import { toDate, toTimestamp } from "./kernels/times.ts";
import { UNPACKED, unpack } from "./kernels/unpack.ts";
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
  TIMES,
} from "./kinds.ts";
import type { Place } from "./places.ts";
import type { CallSyntax, Syntax, Written } from "./syntax.ts";

/** How a function looks at its arguments. */
export interface Scope {
  readonly schema: Schema;
  /** Whether this is inside `any` or `all`. */
  readonly isQuantified: boolean;
  value(syntax: Syntax): Expression;
  /** Where an argument leads, if it is a path. */
  place(syntax: Syntax): Place | undefined;
  /** The scope of an argument that some rows do not need, or of the condition in `any` or `all`. */
  with(change: { isGuarded?: true; isQuantified?: true }): Scope;
}

export interface FunctionEntry {
  /** Its parameters, for errors. A last one of "…" stands for any number more. */
  readonly parameters: readonly string[];
  bind(call: CallSyntax, scope: Scope): Expression;
}

const UNITS: readonly TimeUnit[] = ["s", "ms", "us", "ns"];
const unchanged: Kernel = (_, column) => column;

export const FUNCTIONS: ReadonlyMap<string, FunctionEntry> = new Map([
  ["text", unary((call, operand) => asText(call, operand))],
  ["hex", { parameters: ["x"], bind: bindHex }],
  ["bytes", { parameters: ["x"], bind: bindBytes }],
  ["json", { parameters: ["x"], bind: bindJson }],
  ...(["int32", "int64", "float32", "float64"] as const).map((kind) => [kind, conversion(kind)] as const),
  ["floor", rounding(floor)],
  ["round", rounding(round)],
  ["timestamp", { parameters: ["x", "unit"], bind: bindTimestamp }],
  ["date", unary(bindDate)],
  ["unpack", { parameters: ["bytes", "type"], bind: bindUnpack }],
  ["coalesce", { parameters: ["a", "b", "…"], bind: bindCoalesce }],
  ["default", { parameters: ["path"], bind: bindDefault }],
  ["member", { parameters: ["oneof"], bind: bindMember }],
  ["length", { parameters: ["x"], bind: bindLength }],
  ["map", { parameters: ["keys", "values"], bind: bindMap }],
  ["only", unary((call, list) => oneElement(call, only, list, "only()"))],
  ["any", { parameters: ["condition"], bind: bindQuantifier }],
  ["all", { parameters: ["condition"], bind: bindQuantifier }],
]);

/** Takes an element out of each innermost list, with a kernel that gives null where there is none. */
export function oneElement(written: Written, kernel: Kernel, list: Expression, name: string): Expression {
  return onInnermostList(written, kernel, [requireList(list, name)], { type: list.type, nullable: true });
}

export function childOf(written: Written, struct: Expression, name: string): Expression {
  const { type } = struct;
  if (type.kind !== "struct") throw errorAt(written, `Only a message has fields, but ${describe(struct)}.`);
  const names = type.fields.map((field) => field.name);
  const index = names.indexOf(name);
  if (index < 0) throw errorAt(written, `${struct.written.text} has no field "${name}".${didYouMean(name, names)}`);
  const field = { type: type.fields[index].type, nullable: type.fields[index].nullable || struct.nullable };
  const shape = shapeOf(field, (depth) => `${identityOf(struct)}.${name}/${depth}`);
  return onElements(written, { kernel: child(index) }, [struct], shape);
}

function unary(bind: (call: CallSyntax, operand: Expression) => Expression): FunctionEntry {
  return { parameters: ["x"], bind: (call, scope) => bind(call, scope.value(call.operands[0])) };
}

function requireList(operand: Expression, name: string): Expression {
  if (operand.lists.length > 0) return operand;
  const remedy = operand.type.kind === "map" ? " Its .key and .value are lists." : "";
  throw errorAt(operand.written, `${name} takes a list, but ${describe(operand)}.${remedy}`);
}

/** The second argument, which must be one of some words in quotes. */
function choice<Word extends string>({ operands: [, syntax] }: CallSyntax, words: readonly Word[]): Word {
  const word = syntax.kind === "text" && words.find((each) => each === syntax.value);
  if (word) return word;
  throw errorAt(syntax, `Expected one of ${words.map((each) => `'${each}'`).join(", ")}, with the quotes.`);
}

/** Whether a path ends at messages that would be struct columns. */
function holdsMessages({ trail, isMap }: Place): boolean {
  return trail.subject === "value" && !isMap && !isScalarLike(trail.site);
}

/** The first argument, with a message as its bytes. */
function unexpanded({ operands: [syntax] }: CallSyntax, scope: Scope): Expression {
  const place = scope.place(syntax);
  if (!place) return scope.value(syntax);
  const isRecord = !place.trail.site.source;
  if (isRecord || holdsMessages(place)) return place.read("bytes");
  const value = place.read();
  // A time or a Struct is a message too, but a wrapper stands for what it wraps.
  return isA(["timestamp", "duration", "json"], value) ? place.read("bytes") : value;
}

function asText(written: Written, operand: Expression): Expression {
  requireKind(SCALARS, operand, "text() takes a scalar", "Write json() for a message or a map.");
  return onElements(written, { kernel: text }, [operand], { type: VALID_STRING });
}

function bindHex(call: CallSyntax, scope: Scope): Expression {
  const kinds = [...STRINGS, ...INTEGERS, "message"] as const;
  const operand = requireKind(kinds, unexpanded(call, scope), "hex() takes bytes, a string, a message or an integer");
  return onElements(call, { kernel: hex }, [operand], { type: VALID_STRING });
}

function bindBytes(call: CallSyntax, scope: Scope): Expression {
  const operand = requireKind([...STRINGS, "message"], unexpanded(call, scope), "bytes() takes a string or a message");
  return onElements(call, { kernel: unchanged }, [operand], { type: { kind: "bytes" } });
}

function bindJson(call: CallSyntax, scope: Scope): Expression {
  const [syntax] = call.operands;
  const ofPlace = (place: Place): Expression => asJson(call, place.read("bytes"), scope);
  const place = scope.place(syntax);
  if (place?.isMap) {
    const [keys, values] = place.entries();
    return asJson(call, mapOf(call, keys.read(), ofPlace(values)), scope);
  }
  if (place?.trail.subject === "value" && place.trail.site.message?.proto.options?.mapEntry) {
    throw errorAt(syntax, "An entry of a map has no JSON of its own. Name its value.");
  }
  if (place) return ofPlace(place);
  if (syntax.kind !== "call" || syntax.name !== "map" || syntax.operands.length !== 2) {
    return asJson(call, scope.value(syntax), scope);
  }
  const [keys, values] = syntax.operands;
  return asJson(call, mapOf(call, scope.value(keys), bindJson({ ...call, operands: [values] }, scope)), scope);
}

function asJson(written: Written, operand: Expression, { schema }: Scope): Expression {
  const { type } = operand;
  if (!holdsScalars(type) && type.kind !== "message") {
    throw errorAt(operand.written, "json() takes a message only by its path. Name that, or the fields inside this.");
  }
  return onElements(written, { kernel: json(schema) }, [operand], { type: JSON_TYPE });
}

function holdsScalars(type: DataType): boolean {
  if (type.kind === "map") return holdsScalars(type.value.type);
  return type.kind === "list" ? holdsScalars(type.item.type) : SCALARS.includes(type.kind);
}

function conversion(kind: NumberKind): FunctionEntry {
  return unary((call, operand) => {
    const ofTime = isA(TIMES, operand) ? "A field of this type has .seconds and .nanos." : "";
    const remedy = operand.type.kind === "bytes" ? "Read it with text() or unpack() first." : ofTime;
    requireKind([...NUMBERS, "bool", "enum", "string", "json"], operand, `${kind}() takes a number or text`, remedy);
    return asNumber(kind, operand, call);
  });
}

function rounding(kernel: Kernel): FunctionEntry {
  return unary((call, operand) => {
    const { type } = requireKind(NUMBERS, operand, `${call.name}() takes a number`);
    return onElements(call, { kernel: isA(INTEGERS, operand) ? unchanged : kernel }, [operand], { type });
  });
}

function bindTimestamp(call: CallSyntax, scope: Scope): Expression {
  const operand = scope.value(call.operands[0]);
  requireKind(NUMBERS, operand, "timestamp() takes a number", isA(STRINGS, operand) ? "Convert it with int64()." : "");
  return onElements(call, { kernel: toTimestamp(choice(call, UNITS)) }, [operand], { type: { kind: "timestamp" } });
}

function bindDate(call: CallSyntax, operand: Expression): Expression {
  const ofText = literalOf(operand) ? "Beside a date or a timestamp, write the text alone." : "";
  const remedy = isA(NUMBERS, operand) ? "Convert it with timestamp(x, unit)." : ofText;
  requireKind(["timestamp"], operand, "date() takes a timestamp", remedy);
  return onElements(call, { kernel: toDate }, [operand], { type: { kind: "date" } });
}

function bindUnpack(call: CallSyntax, scope: Scope): Expression {
  const operand = requireKind(["bytes", "string"], scope.value(call.operands[0]), "unpack() takes bytes");
  const name = choice(call, Object.keys(UNPACKED));
  const lists = [{ id: `${name} in ${identityOf(operand)}`, nullable: operand.nullable }];
  const result = { type: { kind: UNPACKED[name] }, nullable: false, lists };
  return onElements(call, { kernel: unpack(name) }, [operand], result);
}

/** Equal only for expressions with the same values. Their text is not enough: a name can be both an alias and a field. */
function identityOf({ written, operation }: Expression): string {
  if (operation.kind === "apply") return `${written.text}(${operation.operands.map(identityOf)})`;
  return operation.kind === "input" ? operation.id : written.text;
}

function bindCoalesce(call: CallSyntax, scope: Scope): Expression {
  const guarded = scope.with({ isGuarded: true });
  const given = call.operands.map((syntax, index) => (index === 0 ? scope : guarded).value(syntax));
  const [model] = [...given.filter((operand) => !literalOf(operand)), ...given];
  const operands = given.map((operand) => meet(operand, model.type, scope.schema));
  const stranger = operands.find(({ type }) => !isSameType(type, model.type));
  const areNumbers = operands.every((operand) => isA(NUMBERS, operand));
  if (stranger && !areNumbers) {
    const clash = `${describe(model)}, and ${describe(stranger)}`;
    throw errorAt(stranger.written, `coalesce() takes values of one type, but ${clash}. Convert them, as with text().`);
  }
  if (!stranger) return firstPresent(call, operands);
  const kind = commonFloat(given) ?? "int64";
  return firstPresent(
    call,
    given.map((operand) => asNumber(kind, operand)),
  );
}

/** The operands are of one type. */
function firstPresent(written: Written, operands: Expression[]): Expression {
  const { type } = operands.find(({ type }) => type.kind === "string" && !type.validated) ?? operands[0];
  const decides = ({ validity }: Column, row: number): boolean => !validity || getBit(validity, row);
  const use = { kernel: coalesce(type), takesConstants: true, decides };
  return onElements(written, use, operands, { type, nullable: operands.every(({ nullable }) => nullable) });
}

function bindDefault(call: CallSyntax, scope: Scope): Expression {
  const place = scope.place(call.operands[0]);
  const field = place?.trail.subject === "value" ? place.trail.site.source?.field : undefined;
  if (!place || !field) throw errorAt(call.operands[0], "default() takes the path of a field. Try coalesce().");
  const operand = place.read();
  requireKind([...NUMBERS, "bool", "enum", "string", "bytes"], operand, "default() takes a scalar", "Try coalesce().");
  const zero: Scalar = isA(STRINGS, operand)
    ? ""
    : isA(["bool"], operand)
      ? false
      : (field.enum?.values[0].number ?? 0);
  return firstPresent(call, [operand, constant(call, operand.type, declaredDefault(field) ?? zero)]);
}

/** One member at most is not null, so the first that is not null is the one that is set. */
function bindMember(call: CallSyntax, scope: Scope): Expression {
  const members = scope.place(call.operands[0])?.members() ?? [];
  if (members.length === 0) throw errorAt(call.operands[0], "member() takes the path of a oneof, ending in its name.");
  const isOneMessage = members.every(({ trail }) => trail.site.message === members[0].trail.site.message);
  const values = members.map((member) => member.read(!isOneMessage && holdsMessages(member) ? "bytes" : "value"));
  if (values.every(({ type }) => isSameType(type, values[0].type))) return firstPresent(call, values);
  const texts = values.map((value) => {
    if (value.type.kind === "string") return value;
    if (value.type.kind === "bytes") return onElements(call, { kernel: base64 }, [value], { type: VALID_STRING });
    return asText(call, value.type.kind === "message" ? asJson(call, value, scope) : value);
  });
  return firstPresent(call, texts);
}

function bindLength(call: CallSyntax, scope: Scope): Expression {
  const place = scope.place(call.operands[0]);
  const { site, onElement, crossings } = place?.trail ?? {};
  const isList = (site?.repeated && !onElement) || crossings?.some(({ index }) => index === null);
  const operand = place?.read(isList ? "presence" : "value") ?? scope.value(call.operands[0]);
  const type = { kind: "int64" } as const;
  if (operand.lists.length > 0 && operand.type.kind !== "map")
    return onInnermostList(call, length, [operand], { type });
  const remedy = isA(["struct", "message"], operand) ? "For its size, write length(bytes(x))." : "";
  requireKind([...STRINGS, "map"], operand, "length() takes a list, a map, a string or bytes", remedy);
  return onElements(call, { kernel: length }, [operand], { type });
}

function bindMap(call: CallSyntax, scope: Scope): Expression {
  const [keys, values] = call.operands.map((syntax) => scope.value(syntax));
  return mapOf(call, keys, values);
}

function mapOf(written: Written, given: Expression, values: Expression): Expression {
  const keys = isA(NAMED, requireList(given, "map()")) ? asText(written, given) : given;
  const remedy = "Convert them, as with text() or hex().";
  requireKind([...INTEGERS, "bool", "string"], keys, "The keys of map() are integers, bools or text", remedy);
  if (commonLists(written, [keys, values]).length > values.lists.length) {
    throw errorAt(values.written, `map() takes a value for each of ${keys.written.text}, from the same list.`);
  }
  const key = { name: "key", type: keys.type, nullable: false };
  const type = { kind: "map", key, value: { name: "value", ...columnType(values, keys.lists.length) } } as const;
  return onInnermostList(written, toMap(type), [keys, values], { type });
}

function bindQuantifier(call: CallSyntax, scope: Scope): Expression {
  const name = call.name as "any" | "all";
  let result = scope.with({ isQuantified: true }).value(call.operands[0]);
  const example = `Put the whole comparison inside, as in ${name}(${result.written.text} = value).`;
  requireKind(["bool"], result, "A condition is wanted here", example);
  if (result.lists.length === 0) {
    throw errorAt(
      call,
      `${name}() takes a condition on a list, and this has none. Write ${result.written.text} alone.`,
    );
  }
  do result = quantifier(call, name, result);
  while (result.lists.length > 0 && !scope.isQuantified);
  return result;
}
