/** Paths inside expressions: where they lead, and the columns that are read there. */
import type { DescMessage } from "@bufbuild/protobuf";
import { placesByName } from "../columns/carried.ts";
import { Planner, type Reading } from "../plan/build.ts";
import type { Path } from "../plan/path.ts";
import type { Plan, ReaderSet } from "../plan/plan.ts";
import { isWholeList, type Trail } from "../plan/resolve.ts";
import { errorAt } from "../plan/scanner.ts";
import type { PathOption } from "../plan/suggest-path.ts";
import { fieldTypeOf } from "../schema/field-types.ts";
import { didYouMean } from "../suggest.ts";
import { type Expression, onElements, shapeOf } from "./expression.ts";
import type { Kernel } from "./kernels/kernel.ts";
import type { CarriedSyntax, PathSyntax, Written } from "./syntax.ts";

export interface BytesDecoder {
  /** For each column of a plan, the kernel that gives it from a column of bytes. Those that are no such message fail. */
  kernels(message: DescMessage, plan: () => Plan): (column: number) => Kernel;
}

/** A cast that is decoded apart from its record, so that bytes of another type fail only where they are needed. */
interface DeferredCast {
  readonly bytes: Expression;
  readonly planner: Planner;
  readonly kernelOf: (column: number) => Kernel;
}

/** The end of a path. */
export class Place {
  readonly trail: Trail;
  readonly written: Written;
  readonly #planner: Planner;
  readonly #cast: DeferredCast | undefined;

  constructor(written: Written, trail: Trail, planner: Planner, cast?: DeferredCast) {
    this.trail = trail;
    this.written = written;
    this.#planner = planner;
    this.#cast = cast;
  }

  /** Whether it is a whole map, which is one value and not a level of list. */
  get isMap(): boolean {
    const { site, subject } = this.trail;
    return subject === "value" && isWholeList(this.trail) && site.source?.field.fieldKind === "map";
  }

  read(reading: Reading = "value"): Expression {
    const { written } = this;
    const planner = this.#planner;
    const cast = this.#cast;
    const isList = this.trail.subject === "value" && !(this.isMap && reading === "value");
    const trail = isList ? planner.resolver.elements(this.trail) : this.trail;
    if (!trail.site.source && trail.subject === "value") return this.#record(reading);
    const { index, field, level } = planner.addInput(written.text, trail, reading);
    const ids = listIds(trail);
    const shape = shapeOf(field, (depth) => ids[depth]);
    const id = idOf(trail.site.readerSet, trail);
    if (!cast) return { ...shape, level, written, operation: { kind: "input", index, id } };
    const [outer, ...inner] = shape.lists;
    const { nullable } = cast.bytes;
    const result = outer
      ? { ...shape, lists: [{ ...outer, nullable: nullable || outer.nullable }, ...inner] }
      : { ...shape, nullable: nullable || shape.nullable };
    return onElements(written, { kernel: cast.kernelOf(index) }, [cast.bytes], result);
  }

  /** The members of the oneof that it names; none if it names something else. */
  members(): Place[] {
    return this.#planner.resolver.members(this.trail).map((trail) => this.#at(trail));
  }

  /** The keys and the values of a map. */
  entries(): Place[] {
    return this.#planner.resolver.spread(this.trail, this.written).map(({ trail }) => this.#at(trail));
  }

  #at(trail: Trail): Place {
    return new Place(this.written, trail, this.#planner, this.#cast);
  }

  #record(reading: Reading): Expression {
    const { written } = this;
    if (reading !== "bytes") throw errorAt(written, "Expected one field, not *.");
    const type = { kind: "message", typeName: (this.trail.site.message as DescMessage).typeName } as const;
    return { type, nullable: this.#planner.hasNullRows, lists: [], level: 0, written, operation: { kind: "record" } };
  }
}

/** Follows the paths of the expressions that share one plan. */
export class Places {
  readonly #planner: Planner;
  readonly #option: PathOption;
  readonly #decoder: BytesDecoder;
  /**
   * `null` for a cast that is decoded with the message that holds it. Its first use decides for all, since lists pair up
   * only if they come from the same decoding.
   */
  readonly #casts = new Map<string, DeferredCast | null>();
  #carried: Map<string, number> | undefined;

  constructor(planner: Planner, option: PathOption, decoder: BytesDecoder) {
    this.#planner = planner;
    this.#option = option;
    this.#decoder = decoder;
  }

  /** `isGuarded` says that some rows may not need the value, since an earlier operand decides them. */
  follow(path: PathSyntax, isGuarded: boolean): Place {
    const planner = this.#planner;
    if (isRowItself(path)) return new Place(path, planner.row, planner);
    return this.#follow(path, path, undefined, isGuarded);
  }

  carried(syntax: CarriedSyntax): Expression {
    const { name } = syntax;
    const fields = this.#planner.carried?.fields ?? [];
    this.#carried ??= placesByName(fields);
    const index = name === null ? undefined : this.#carried.get(name);
    if (index !== undefined) {
      this.#planner.usedCarried.add(index);
      const shape = shapeOf(fields[index], (depth) => `@${index}/${depth}`);
      return { ...shape, level: 0, written: syntax, operation: { kind: "carried", index } };
    }
    if (name === null) throw errorAt(syntax, "Expected one column, not *.");
    const names = fields.map((field) => field.name);
    const others = names.length > 0 ? didYouMean(name, names) : " It carries none beside its records.";
    throw errorAt(syntax, `The input has no column "${name}".${others}`);
  }

  /** Follows `rest`, the part of the path that lies inside the deferred cast `outer`, or all of it if there is none. */
  #follow(path: PathSyntax, rest: Path, outer: DeferredCast | undefined, isGuarded: boolean): Place {
    const planner = outer?.planner ?? this.#planner;
    const placeOf = (steps: Path["steps"]): Place =>
      new Place(path, planner.follow({ ...rest, steps }, this.#option), planner, outer);
    for (const [at, step] of rest.steps.slice(0, -1).entries()) {
      if (step.kind !== "fullName") continue;
      const bytes = placeOf(rest.steps.slice(0, at));
      const { trail } = bytes;
      const { message, source } = trail.site;
      if (trail.subject !== "value" || message || !source || fieldTypeOf(source.field) !== "bytes") continue;
      const type = planner.resolver.castType(step);
      const key = `${idOf(trail.site.readerSet, trail)} ${listIds(trail)} ${trail.level} ${type.typeName}`;
      if (!this.#casts.has(key)) this.#casts.set(key, isGuarded ? this.#defer(bytes.read(), type) : null);
      const cast = this.#casts.get(key);
      if (!cast) continue;
      return this.#follow(path, { text: path.text, absolute: false, steps: rest.steps.slice(at + 1) }, cast, isGuarded);
    }
    return placeOf(rest.steps);
  }

  #defer(bytes: Expression, type: DescMessage): DeferredCast {
    const { schema, mapping } = this.#planner;
    const planner = new Planner(schema, type, { mapping });
    return { bytes, planner, kernelOf: this.#decoder.kernels(type, () => planner.plan([])) };
  }
}

export function isRowItself({ absolute, steps }: Path): boolean {
  return !absolute && steps.length === 1 && steps[0].kind === "star";
}

const numbers = new WeakMap<ReaderSet, number>();
let nextNumber = 0;

/** `a[0].b` and `a[1].b` have the same readers, so an id also has the indexes on the way. */
function idOf(readerSet: ReaderSet, { crossings }: Pick<Trail, "crossings">): string {
  if (!numbers.has(readerSet)) numbers.set(readerSet, nextNumber++);
  return `${numbers.get(readerSet)}@${crossings.map(({ index }) => index ?? "*")}`;
}

function listIds({ crossings }: Trail): string[] {
  return crossings.flatMap(({ site, index }, at) =>
    index === null ? idOf(site.readerSet, { crossings: crossings.slice(0, at) }) : [],
  );
}
