/** An expression as it was written, before its names and types are looked at. */
import type { Path } from "../plan/path.ts";
import type { Token } from "../plan/scanner.ts";
import type { Operator } from "./kernels/arithmetic.ts";
import type { Comparison } from "./kernels/compare.ts";

/** A part of an expression. Its caret goes under the operator, if it has one. */
export interface Written extends Token {
  readonly text: string;
}

export type Literal = Written &
  (
    | { readonly kind: "integer"; readonly value: bigint }
    /** `value` has the digits, since it is rounded only once its type is known. */
    | { readonly kind: "decimal"; readonly value: string }
    | { readonly kind: "text"; readonly value: string }
    | { readonly kind: "bool"; readonly value: boolean }
  );

export type PathSyntax = Written & Path & { readonly kind: "path" };
export type CallSyntax = Written & { readonly kind: "call"; readonly name: string; readonly operands: Operands };

/** `@name`, or with a name of `null`, `@*`. */
export type CarriedSyntax = Written & { readonly kind: "carried"; readonly name: string | null };

type Operands = readonly Syntax[];

export type Syntax =
  | Literal
  | PathSyntax
  | CallSyntax
  | CarriedSyntax
  | (Written & { readonly operands: Operands } & (
        | { readonly kind: "and" | "or" | "not" | "negate" | "isNull" }
        /** A name that stands for its operand. */
        | { readonly kind: "alias" }
        | { readonly kind: "compare"; readonly operator: Comparison }
        | { readonly kind: "arithmetic"; readonly operator: Operator }
        /** The first operand is looked for among the others. */
        | { readonly kind: "in" }
        | { readonly kind: "like"; readonly pattern: string; readonly escape: string | null }
        | { readonly kind: "index"; readonly index: number }
        /** A field of a struct that no path leads to. */
        | { readonly kind: "child"; readonly name: string }
      ));

export function isLiteral(syntax: Syntax): syntax is Literal {
  return "value" in syntax;
}
