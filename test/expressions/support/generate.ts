/** Random well-typed expressions. Each node gets the type that the docs give it. */
import { times } from "../../support/lists.ts";
import type { Random } from "../../support/random.ts";
import { evaluate } from "./evaluate.ts";
import { literal, literalFor, parameter, patternFor } from "./literals.ts";
import { commonKind, isWithin, PACKINGS, packedCount, UNITS } from "./scalars.ts";
import { COMPARISONS, type Expression, FLOAT_KINDS, INTEGER_KINDS, isInteger, type Level, type Type } from "./tree.ts";

const NUMBERS = [...INTEGER_KINDS, ...FLOAT_KINDS];
const TEXTS = ["string", "bytes"];
const TIMES = ["timestamp", "duration"];
/** Kinds that more operations give are listed more often. */
const SCALARS = [...NUMBERS, ...TEXTS, ...TIMES, "int64", "int64", "string", "bool", "bool", "enum", "oneof", "date"];

const BOOL: Type = { kind: "bool" };

/** Where an expression is to stand. */
interface Slot {
  /** It must have exactly these levels of list. */
  readonly levels: readonly Level[];
  readonly depth: number;
  /** Whether it is inside `any` or `all`. */
  readonly isInside: boolean;
}

/** Thrown when a choice leads nowhere, so that another is tried. */
const STUCK = new Error("No such expression.");

function need(condition: unknown): void {
  if (!condition) throw STUCK;
}

const sameLevels = (a: readonly Level[], b: readonly Level[]) =>
  a.length === b.length && a.every((each, i) => each === b[i]);

/** Acts on each element, and is null where an operand is. */
function each(op: string, type: Type | string, ...args: Expression[]): Expression {
  const { levels } = args.reduce((a, b) => (b.levels.length > a.levels.length ? b : a));
  const nullable = args.some((arg) => arg.nullable);
  return { op, args, type: typeof type === "string" ? { kind: type } : type, levels, nullable };
}

/** Acts on the innermost list, and is null where that is. */
function reduce(op: string, type: Type, ...args: Expression[]): Expression {
  const { levels } = args[0];
  return { op, args, type, levels: levels.slice(0, -1), nullable: levels[levels.length - 1].nullable };
}

export class ExpressionMaker {
  /** The columns that an expression may name. */
  aliases: Expression[] = [];
  readonly #random: Random;
  /** The paths that have each list of levels. */
  readonly #groups: { levels: readonly Level[]; paths: Expression[] }[] = [];

  constructor(random: Random, paths: readonly Expression[]) {
    this.#random = random;
    for (const path of paths) {
      const group = this.#groups.find(({ levels }) => sameLevels(levels, path.levels));
      if (group) group.paths.push(path);
      else this.#groups.push({ levels: path.levels, paths: [path] });
    }
  }

  condition(depth: number): Expression {
    return this.#retry(Infinity, () => this.#make(["bool"], { levels: [], depth, isInside: false }, true));
  }

  column(depth: number, kinds = [...SCALARS, "json", "map"]): Expression {
    return this.#retry(Infinity, () => {
      let slot: Slot = { levels: [], depth, isInside: false };
      while (this.#random.chance(0.3)) slot = { ...this.#deeper(slot), depth };
      return this.#make([this.#random.pick(kinds)], slot, depth > 0);
    });
  }

  #retry(tries: number, attempt: () => Expression): Expression {
    for (let left = tries; ; left--) {
      try {
        return attempt();
      } catch (error) {
        if (error !== STUCK || left <= 1) throw error;
      }
    }
  }

  #make(kinds: readonly string[], slot: Slot, isCompound = this.#random.chance(0.7)): Expression {
    const random = this.#random;
    if (slot.depth <= 0 || !isCompound) return this.#leaf(kinds, slot);
    return this.#retry(3, () => {
      const kind = random.pick(kinds);
      // Few things give these, and would be chosen too often.
      if (/^(uint|enum|oneof)/.test(kind) && random.chance(0.7)) return this.#leaf([kind], slot);
      const inner = { ...slot, depth: slot.depth - 1 };
      const forms = this.#forms(kind, inner);
      const isShared = forms.length === 0 || random.chance(kind === "bool" ? 0.1 : 0.25);
      const node = random.pick(isShared ? this.#sharedForms(kind, inner) : forms)();
      need(kinds.includes(node.type.kind));
      return node;
    });
  }

  #leaf(kinds: readonly string[], slot: Slot): Expression {
    const { levels } = slot;
    const fits = (node: Expression) => kinds.includes(node.type.kind) && sameLevels(node.levels, levels);
    const aliases = this.aliases.filter((alias) => fits(alias) && !levels.at(-1)?.source);
    if (aliases.length > 0 && this.#random.chance(0.6)) return this.#random.pick(aliases);
    const source = levels.at(-1)?.source;
    const leaves = (source ? [source] : this.#pathsAt(slot)).filter((node) => fits(node) && node.text !== "*");
    if (leaves.length === 0 && kinds.includes("date")) return each("date", "date", this.#leaf(["timestamp"], slot));
    need(leaves.length > 0);
    // The shortest of three, since most paths go through a message and are often null.
    const size = ({ text = "" }: Expression) => text.length;
    return times(3, () => this.#random.pick(leaves)).reduce((a, b) => (size(b) < size(a) ? b : a));
  }

  #pathsAt({ levels }: Slot): Expression[] {
    return this.#groups.find((group) => sameLevels(group.levels, levels))?.paths ?? [];
  }

  #path(slot: Slot, fits: (path: Expression) => unknown): Expression {
    const paths = this.#pathsAt(slot).filter(fits);
    need(paths.length > 0);
    return this.#random.pick(paths);
  }

  /** The slot for the elements of some list that lies in this one. */
  #deeper(slot: Slot): Slot {
    const random = this.#random;
    const groups = this.#groups.filter(
      ({ levels }) => levels.length > 0 && sameLevels(levels.slice(0, -1), slot.levels),
    );
    need(groups.length > 0);
    if (random.chance(0.8)) {
      // The richer of three, since most lists are of scalars.
      const { levels } = times(3, () => random.pick(groups)).reduce((a, b) =>
        b.paths.length > a.paths.length ? b : a,
      );
      return { ...slot, levels };
    }
    const bytes = this.#make(["bytes"], { ...slot, depth: slot.depth - 1 });
    const packing = random.pick(Object.keys(PACKINGS));
    const level: Level = {
      nullable: bytes.nullable,
      size(row, at) {
        const value = evaluate(bytes, row, at);
        return value === null ? null : packedCount(value as string, packing);
      },
    };
    const levels = [...slot.levels, level];
    level.source = { ...each("unpack", PACKINGS[packing][0], bytes, parameter(packing)), levels, nullable: false };
    return { ...slot, levels };
  }

  /** Two operands, of which one has the slot's levels. The other has fewer or as many, or is a literal. */
  #pair(left: readonly string[], right: readonly string[], slot: Slot, literals = 0.4): Expression[] {
    const random = this.#random;
    // Lists from two calls of unpack do not have one parent.
    const isUnpacked = slot.levels.at(-1)?.source !== undefined;
    const isSwapped = !isUnpacked && random.chance(0.3);
    const first = this.#make(isSwapped ? right : left, slot);
    const count = Math.min(random.below(slot.levels.length + 2), slot.levels.length - Number(isUnpacked));
    const second = random.chance(literals)
      ? literalFor(random, first.type)
      : this.#make(isSwapped ? left : right, { ...slot, levels: slot.levels.slice(0, count) });
    need(second.op === "literal" || (first.type.name === second.type.name && first.type.kind !== "oneof"));
    return isSwapped ? [second, first] : [first, second];
  }

  /** What can give a value of nearly any kind. */
  #sharedForms(kind: string, slot: Slot): (() => Expression)[] {
    const random = this.#random;
    const element = (op: string, ...rest: Expression[]) => {
      const list = this.#make([kind], this.#deeper(slot));
      return { ...reduce(op, list.type, list, ...rest), nullable: true };
    };
    const coalesce = () => {
      const kinds = NUMBERS.includes(kind) && random.chance(0.5) ? NUMBERS : [kind];
      const args = this.#pair([kind], kinds, slot);
      if (random.chance(0.3)) args.push(this.#make(kinds, { ...slot, levels: [] }));
      return coalesceOf(args);
    };
    if (kind === "json" || kind === "map" || kind === "message") return [() => this.#leaf([kind], slot)];
    return [
      coalesce,
      coalesce,
      () => element("index", random.pick([0, 0, 1, 2].map((i) => literal(String(i), { kind: "parameter" }, i)))),
      () => element("only"),
      () => {
        const path = this.#path(slot, ({ type, fallback }) => type.kind === kind && fallback !== undefined);
        return { ...each("default", path.type, path), nullable: false };
      },
    ];
  }

  #forms(kind: string, slot: Slot): (() => Expression)[] {
    const random = this.#random;
    const of = (...kinds: string[]) => this.#make([random.pick(kinds)], slot);
    const call = (op: string, ...kinds: string[]) => each(op, kind, of(...kinds));
    const timeSum = (op: string, left: string, right: string, literals: number) =>
      each(op, kind, ...this.#pair([left], [right], slot, literals));
    const member = () =>
      each(
        "member",
        kind,
        this.#path(slot, (path) => path.member?.type.kind === kind),
      );
    const numeric = () => [
      () => each(random.pick(["floor", "round"]), kind, of(kind)),
      ...(kind[0] === "u" ? [] : [cast, cast]),
    ];
    const cast = () =>
      random.chance(0.3)
        ? each(
            kind,
            kind,
            this.#path(slot, ({ text }) => /(digits|word)$/.test(text as string)),
          )
        : call(kind, ...NUMBERS, "bool", "enum", "string");
    const arithmetic = () => {
      const args = this.#pair(
        kind === "int64" ? INTEGER_KINDS : NUMBERS,
        kind === "int64" ? INTEGER_KINDS : [kind],
        slot,
      );
      const op = random.pick(kind === "float64" ? ["+", "-", "*", "/"] : ["+", "-", "*"]);
      return each(op, op === "/" ? "float64" : commonKind(args.map(({ type }) => type)), ...args);
    };
    const ofRow = (op: string) =>
      each(
        op,
        kind,
        this.#path(slot, ({ text }) => text === "*"),
      );

    switch (kind) {
      case "bool":
        return this.#conditions(slot);
      case "int32":
      case "uint32":
      case "uint64":
        return numeric();
      case "int64":
        return [
          ...numeric(),
          arithmetic,
          arithmetic,
          arithmetic,
          member,
          () => call("negate", ...INTEGER_KINDS),
          () => this.#length(slot),
          () => this.#length(slot),
        ];
      case "float32":
        return [...numeric(), arithmetic, arithmetic, () => call("negate", kind)];
      case "float64":
        return [
          ...numeric(),
          arithmetic,
          arithmetic,
          () => call("negate", kind),
          () => each("/", kind, ...this.#pair(NUMBERS, NUMBERS, slot)),
        ];
      case "string":
        return [
          () => call("text", ...SCALARS),
          () => call("text", ...SCALARS),
          () => call("hex", ...TEXTS, ...INTEGER_KINDS, "message"),
          member,
        ];
      case "bytes":
        return [() => call("bytes", "string", "message"), () => call("bytes", "string"), () => ofRow("bytes")];
      case "timestamp":
        return [
          () => each("timestamp", kind, of(...NUMBERS), parameter(random.pick(Object.keys(UNITS)))),
          () =>
            random.chance(0.7)
              ? timeSum(random.pick(["+", "-"]), kind, "duration", 0)
              : timeSum("+", "duration", kind, 0),
        ];
      case "duration":
        return [
          () => timeSum("-", "timestamp", "timestamp", 0.3),
          () => timeSum(random.pick(["+", "-"]), kind, kind, 0.3),
          () => call("negate", kind),
        ];
      case "date":
        return [() => call("date", "timestamp")];
      case "json":
        return [
          () => call("json", ...NUMBERS, ...TEXTS, ...TIMES, "bool", "enum"),
          () =>
            each(
              "json",
              kind,
              this.#path(slot, ({ type }) => type.name === "t.Point" || type.entry),
            ),
        ];
      case "map":
        return [() => this.#map(slot)];
      default:
        return [];
    }
  }

  #length(slot: Slot): Expression {
    const random = this.#random;
    if (random.chance(0.5))
      return reduce("length", { kind: "int64" }, this.#make([...SCALARS, "message"], this.#deeper(slot)));
    // In a list, it would be the length of the list.
    return each("length", "int64", this.#make(slot.levels.length > 0 ? ["map"] : ["map", ...TEXTS], slot));
  }

  #map(slot: Slot): Expression {
    const inner = this.#deeper(slot);
    need(!inner.levels.at(-1)?.source);
    const keys = this.#make([...INTEGER_KINDS, "bool", "string", "string"], inner);
    const values = this.#make(SCALARS, inner);
    const entry = { key: keys.type, value: values.type, nullable: values.nullable };
    return reduce("map", { kind: "map", entry }, keys, values);
  }

  #conditions(slot: Slot): (() => Expression)[] {
    const random = this.#random;
    const negated = (op: string) => (random.chance(0.3) ? `not ${op}` : op);
    const logic = () => each(random.pick(["and", "or"]), BOOL, ...this.#pair(["bool"], ["bool"], slot, 0));
    const not = () => each("not", BOOL, this.#make(["bool"], slot));
    const quantifier = () => {
      let inner = { ...this.#deeper(slot), depth: Math.max(slot.depth, 1), isInside: true };
      if (!slot.isInside) {
        need(slot.levels.length === 0);
        while (random.chance(0.3)) inner = { ...inner, levels: this.#deeper(inner).levels };
      }
      const operand = this.#make(["bool"], inner, random.chance(0.9));
      const nullable = operand.nullable || inner.levels.slice(slot.levels.length).some((level) => level.nullable);
      return { ...each(random.pick(["any", "all"]), BOOL, operand), levels: slot.levels, nullable };
    };
    if (slot.levels.length > 0 && !slot.isInside) return [];

    const comparison = () => {
      const kind = random.pick(SCALARS);
      const kinds = [NUMBERS, TEXTS].find((group) => group.includes(kind)) ?? [kind];
      const op = random.pick(kind === "oneof" ? ["=", "!="] : COMPARISONS);
      return each(op, BOOL, ...this.#pair([kind], kinds, slot, 0.5));
    };
    const among = () => {
      const value = this.#make([random.pick(SCALARS)], slot);
      return each(
        negated("in"),
        BOOL,
        value,
        ...times(random.pick([1, 2, 3, 12]), () => literalFor(random, value.type)),
      );
    };
    const like = () => {
      const value = this.#make([random.pick(["string", "string", "string", "enum", "oneof"])], slot);
      return each(negated("like"), BOOL, value, ...patternFor(random, value.type));
    };
    const isNull = () => {
      const isOfList = !slot.isInside && random.chance(0.3);
      const value = this.#make([...SCALARS, "message"], isOfList ? this.#deeper(slot) : slot);
      need(!isOfList || (value.levels[0].nullable && !value.nullable));
      return { ...each(random.pick(["is null", "is not null"]), BOOL, value), levels: slot.levels, nullable: false };
    };
    const quantifiers = slot.depth > 0 || !slot.isInside ? times(5, () => quantifier) : [];
    return [comparison, comparison, comparison, among, like, isNull, logic, logic, logic, not, ...quantifiers];
  }
}

function coalesceOf(args: Expression[]): Expression {
  const types = args.map(({ type }) => type);
  const [first, ...others] = args.filter(({ op }) => op !== "literal").map(({ type }) => type);
  need(others.every(({ name }) => name === first.name));
  const fits = ({ type, value }: Expression) =>
    type.kind === first.kind || (type.kind === "integer" && isInteger(first) && isWithin(value as bigint, first.kind));
  const type = args.every(fits) ? first : { kind: commonKind(types) };
  need(args.every(({ value }) => !isInteger(type) || typeof value !== "bigint" || isWithin(value, type.kind)));
  return { ...each("coalesce", type, ...args), nullable: args.every(({ nullable }) => nullable) };
}
