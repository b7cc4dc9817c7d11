/** From syntax to typed expressions. Every mistake is found here, before any data is read. */
import { WirecolError } from "../errors.ts";
import { errorAt } from "../plan/scanner.ts";
import type { Schema } from "../schema/schema.ts";
import { didYouMean } from "../suggest.ts";
import { calculation, negative } from "./calculations.ts";
import {
  comparison,
  junction,
  likeness,
  membership,
  negation,
  nullListTest,
  nullTest,
  requireCondition,
} from "./conditions.ts";
import { bindLiteral } from "./constants.ts";
import type { Expression } from "./expression.ts";
import { childOf, FUNCTIONS, oneElement, type Scope } from "./functions.ts";
import { remedyForFunction } from "./habits.ts";
import { element } from "./kernels/lists.ts";
import { isA, NAMED, STRINGS } from "./kinds.ts";
import type { Place, Places } from "./places.ts";
import { type CallSyntax, isLiteral, type Syntax, type Written } from "./syntax.ts";

interface Position {
  readonly isGuarded?: boolean;
  readonly isQuantified?: boolean;
}

export class Binder implements Scope {
  readonly schema: Schema;
  readonly isQuantified: boolean;
  readonly #isGuarded: boolean;
  readonly #places: Places;

  constructor(schema: Schema, places: Places, { isGuarded = false, isQuantified = false }: Position = {}) {
    this.schema = schema;
    this.isQuantified = isQuantified;
    this.#isGuarded = isGuarded;
    this.#places = places;
  }

  with(change: Position): Binder {
    const position = { isGuarded: this.#isGuarded, isQuantified: this.isQuantified, ...change };
    return new Binder(this.schema, this.#places, position);
  }

  place(syntax: Syntax): Place | undefined {
    return syntax.kind === "path" ? this.#places.follow(syntax, this.#isGuarded) : undefined;
  }

  /** One bool for each row. */
  condition(syntax: Syntax): Expression {
    return this.#single(syntax, [requireCondition(this.value(syntax))])[0];
  }

  value(syntax: Syntax): Expression {
    if (isLiteral(syntax)) return bindLiteral(syntax);
    const { schema } = this;
    switch (syntax.kind) {
      case "path":
        if (syntax.steps.at(-1)?.kind === "star") throw errorAt(syntax, "Expected one field, not *.");
        return this.#places.follow(syntax, this.#isGuarded).read();
      case "carried":
        return this.#places.carried(syntax);
      case "alias":
        // It means what its column holds, also inside `any` or `all`, where `is null` and those two read otherwise.
        return this.with({ isQuantified: false }).value(syntax.operands[0]);
      case "call":
        return this.#call(syntax);
      case "and":
      case "or": {
        const guarded = this.with({ isGuarded: true });
        const operands = syntax.operands.map((operand, index) => (index === 0 ? this : guarded).value(operand));
        return junction(syntax, syntax.kind, this.#single(syntax, operands));
      }
      case "not":
        return negation(syntax, this.#compared(syntax)[0]);
      case "isNull":
        return this.#isNull(syntax, syntax.operands[0]);
      case "compare":
        return comparison(syntax, syntax.operator, this.#compared(syntax), schema);
      case "in":
        return membership(syntax, this.#compared(syntax), schema);
      case "like":
        return likeness(syntax, this.#compared(syntax)[0], syntax.pattern, syntax.escape);
      case "arithmetic":
        return calculation(
          syntax,
          syntax.operator,
          syntax.operands.map((operand) => this.value(operand)),
          schema,
        );
      case "negate":
        return negative(syntax, this.value(syntax.operands[0]), schema);
      case "index":
        return oneElement(syntax, element(syntax.index), this.value(syntax.operands[0]), "An index");
      case "child":
        return childOf(syntax, this.value(syntax.operands[0]), syntax.name);
    }
  }

  #call(call: CallSyntax): Expression {
    const entry = FUNCTIONS.get(call.name);
    if (!entry) {
      const remedy = remedyForFunction(call.name);
      const advice = remedy ? ` ${remedy}` : didYouMean(call.name, FUNCTIONS.keys());
      throw errorAt(call, `There is no function "${call.name}".${advice}`);
    }
    const { parameters, bind } = entry;
    const count = call.operands.length;
    if (parameters.at(-1) === "…" ? count < parameters.length - 1 : count !== parameters.length) {
      const given = count === 1 ? "one argument" : `${count} arguments`;
      throw errorAt(call, `This has ${given}. Write ${call.name}(${parameters.join(", ")}).`);
    }
    return bind(call, this);
  }

  #isNull(written: Written, syntax: Syntax): Expression {
    const place = this.place(syntax);
    const operand = place?.read(place.isMap ? "value" : "presence") ?? this.value(syntax);
    const ofList = this.isQuantified ? undefined : nullListTest(written, operand);
    return ofList ?? nullTest(written, this.#single(written, [operand])[0]);
  }

  #compared(syntax: Written & { readonly operands: readonly Syntax[] }): Expression[] {
    const first = this.value(syntax.operands[0]);
    return this.#single(syntax, [first, ...syntax.operands.slice(1).map((other) => this.#beside(first, other))]);
  }

  /** A shell takes the quotes off text unless it is inside other quotes, and what is left looks like a field. */
  #beside(first: Expression, syntax: Syntax): Expression {
    try {
      return this.value(syntax);
    } catch (error) {
      const isWord = syntax.kind === "path" && /^\w+$/.test(syntax.text);
      if (!isWord || !(error instanceof WirecolError) || !isA([...STRINGS, ...NAMED], first)) throw error;
      const [reason] = error.reason.split("\n");
      throw errorAt(syntax, `${reason} If it is text, write '${syntax.text}' in quotes.`, error.advice);
    }
  }

  /** Refuses a list outside `any` and `all`. */
  #single(written: Written, operands: Expression[]): Expression[] {
    const list = !this.isQuantified && operands.find(({ lists }) => lists.length > 0);
    if (!list) return operands;
    const choices = `Write any(${written.text}) or all(${written.text})`;
    const reason = `${list.written.text} is a list. ${choices}, or test its length() or one element, as with [0].`;
    throw errorAt(list.written, reason);
  }
}
