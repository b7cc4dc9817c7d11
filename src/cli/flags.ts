/** The command's flags, made from the table of options. This is the only place where an option is spelt as a flag. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Advice, type AdvisedValue, withAdvice } from "../advice.ts";
import { longName, OPTION_NAMES, OPTIONS, type OptionName } from "../pipeline/option-table.ts";
import type { AllOptions } from "../pipeline/options.ts";
import { shellWord } from "./shell.ts";

/** The options of a command line, in which a schema and a type are always names. */
export type Flags = Omit<AllOptions, "schema" | "message"> & {
  readonly schema?: readonly string[];
  readonly message?: string;
};

export const SCHEMA_FLAGS: readonly OptionName[] = ["schema", "importPaths", "message"];
/** All that decides which records are read, and which of them are bad. */
export const RECORD_FLAGS: readonly OptionName[] = [
  "framing",
  "column",
  "skipBytes",
  "exclude",
  "compression",
  "confluent",
  "schemaId",
  "trustLengths",
  "allowUnknown",
];

/** Commander would name a value after its flag, and the library has its own names. */
class LibraryOption extends Option {
  readonly #name: OptionName;

  constructor(name: OptionName, flags: string, help: string) {
    super(flags, help);
    this.#name = name;
  }

  override attributeName(): string {
    return this.#name;
  }
}

/** Adds the flags of these options, in the table's order and groups. */
export function addFlags(command: Command, names: readonly OptionName[]): Command {
  for (const name of OPTION_NAMES.filter((name) => names.includes(name))) {
    const { flag, rule } = OPTIONS[name];
    if (!flag) continue;
    const { short, value, parse, group, help } = flag;
    const spelling = `${short ? `-${short}, ` : ""}--${longName(name)}${value ? ` <${value}>` : ""}`;
    const option = new LibraryOption(name, spelling, parse === "list" ? `${help}; repeatable` : help);
    const check = (text: string): unknown => {
      const parsed = parse === "number" ? wholeNumber(text) : text;
      if (rule.accepts(parsed)) return parsed;
      throw new InvalidArgumentError(`It must be ${rule.expected}.`);
    };
    if (parse === "list") option.argParser(collect);
    else if (value) option.argParser(check);
    command.addOption(option.helpGroup(`${group}:`));
  }
  return command;
}

/** Makes it an error to give two values to a flag that takes one, where the second would silently win. */
export function refuseRepeats(command: Command): void {
  for (const option of command.options) {
    if (option.isBoolean() || option.parseArg === collect) continue;
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      first ??= value;
      if (value !== first) command.error(`error: ${option.long} is given twice, as '${first}' and as '${value}'.`);
    });
  }
}

/** A reason with its advice worded as flags. */
export function withFlags({ reason, advice }: { readonly reason: string; readonly advice: readonly Advice[] }): string {
  return withAdvice(reason, advice, (options) =>
    Object.entries(options)
      .map(([name, value]) => spellFlag(name as OptionName, value))
      .join(" "),
  );
}

function spellFlag(name: OptionName, value: AdvisedValue): string {
  const { flag } = OPTIONS[name];
  const spelling = flag?.short ? `-${flag.short}` : `--${longName(name)}`;
  if (typeof value === "boolean") return value ? spelling : `without ${spelling}`;
  if (value === null) return `${spelling} <${flag?.value}>`;
  const words = flag?.parse === "list" ? [value].flat() : [value];
  return words.map((word) => `${spelling} ${shellWord(String(word))}`).join(" ");
}

/** Parses the value of a flag that counts something. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** Gathers the values of a flag that can be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The end of a help page, for `addHelpText("after", ...)`: command lines keyed by what they do. */
export function examples(lines: Readonly<Record<string, string>>): string {
  const blocks = Object.entries(lines).map(([purpose, line]) => `  # ${purpose}\n  ${line}`);
  return `\nExamples:\n${blocks.join("\n\n")}`;
}

export const PATH_HELP = `
Paths, for -f, --rows and --where:
  user.country          a field of a message
  items.price           a field of each element, as a list
  labels["env"]         a map's value under one key
  tags[key="a"].value   the element of a list whose field has that value
  /id                   with --rows, a field of the record itself
  user.id as buyer      a column with a name of its own

Expressions, for -f and --where:
  price * quantity > 10 and sku != 'tea'
  = != < <= > >=   in (a, b)   like 'a%'   is null   and or not   + - * /
  any(c), all(c)        a condition on the elements of a list
  text, hex, bytes, json, int32, int64, float32, float64, floor, round,
  timestamp(x, 'ms'), date, unpack(x, 'float32'), coalesce, default,
  member(oneof), length, map(keys, values), only`;
