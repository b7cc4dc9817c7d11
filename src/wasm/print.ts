import { type Callee, type Expr, eachInstruction, type Label } from "./code.ts";
import type { Func, ModuleBuilder } from "./module.ts";

/** Jump tables open a block for each target, so deeper code is not indented further. */
const MAX_INDENT = 8;

/** Prints a module in the WebAssembly text format. Function names must be unique. */
export function printModule(module: ModuleBuilder): string {
  const lines = [
    '(import "env" "memory" (memory 0))',
    ...(module.importsTable ? ['(import "env" "table" (table 0 funcref))'] : []),
    ...module.imports.map((func) => `(import "env" "${func.name}" (func ${signature(func)}))`),
    ...module.exports.map((func) => `(export "${func.name}" (func ${identifier(func)}))`),
    ...module.functions.flatMap(printFunction),
  ];
  return `(module\n  ${lines.join("\n  ")}\n)\n`;
}

/** Names can come from a schema, so anything that could end an identifier is replaced. */
function identifier({ name }: Callee): string {
  return `$${name.replace(/[^\w.]/g, "_")}`;
}

function typeText({ params, result }: Func, named: boolean): string {
  const parts = Object.entries(params).map(([name, type]) => `(param ${named ? `$${name} ` : ""}${type})`);
  return [...parts, ...(result === "void" ? [] : [`(result ${result})`])].join(" ");
}

function signature(func: Func): string {
  return `${identifier(func)} ${typeText(func, true)}`.trim();
}

function printFunction(func: Func): string[] {
  const lines = [`(func ${signature(func)}`];
  if (func.locals.length > 0) lines.push(`  (local ${func.locals.join(" ")})`);
  const paramNames = Object.keys(func.params);
  const labels = new Map<Label, string>();
  const open: string[] = [];
  const write = (text: string): number => lines.push("  ".repeat(1 + Math.min(open.length, MAX_INDENT)) + text);

  const immediateText = ({ opcode, immediate }: Expr): string => {
    switch (opcode.immediate) {
      case "index":
        return (immediate as number) < paramNames.length ? `$${paramNames[immediate as number]}` : `${immediate}`;
      case "memory":
        return immediate ? `offset=${immediate}` : "";
      case "label":
      case "labels":
        return [immediate as Label | Label[]]
          .flat()
          .map((label) => labels.get(label))
          .join(" ");
      case "function":
        return identifier(immediate as Callee);
      case "type":
        return typeText(immediate as Func, false);
      case "bytes":
        return `${opcode.name === "v128.const" ? "i8x16 " : ""}${(immediate as number[]).join(" ")}`;
      default:
        return `${immediate ?? ""}`;
    }
  };
  const folded = (expr: Expr): string =>
    `(${[expr.opcode.name, immediateText(expr), ...expr.operands.map(folded)].filter(Boolean).join(" ")})`;

  eachInstruction(func.body, (instruction) => {
    const { opcode, operands, immediate } = instruction;
    if (opcode.immediate === "open") {
      const label = immediate ? `$L${labels.size}` : "";
      if (immediate) labels.set(immediate as Label, label);
      write([...operands.map(folded), opcode.name, label].join(" ").trim());
      open.push(label);
    } else if (opcode.immediate === "close") write(`end ${open.pop()}`.trim());
    else write(opcode.name === "else" ? "else" : folded(instruction));
  });
  if (func.result !== "void") write("unreachable");
  return [...lines, ")"];
}
