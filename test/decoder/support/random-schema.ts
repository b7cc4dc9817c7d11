import { times } from "../../support/lists.ts";
import type { Random } from "../../support/random.ts";

const INTEGERS = ["int", "uint", "sint", "fixed", "sfixed"].flatMap((name) => [`${name}32`, `${name}64`]);
const NUMBERS = [...INTEGERS, "bool", "float", "double"];
const KEYS = [...INTEGERS, "bool", "string", "string", "string", "string"];
const WRAPPERS = ["Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes"];
const WELL_KNOWN = ["Timestamp", "Duration", "Any", "Any", "Struct", "Value", "ListValue", "Empty", "FieldMask"];
const IMPORTS = ["any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"];
/** Where tags grow by a byte, and the largest number. */
const EDGE_NUMBERS = [15, 16, 2047, 2048, 2 ** 18 - 1, 2 ** 18, 2 ** 25 - 1, 2 ** 25, 2 ** 28, 2 ** 29 - 1];
const FIRST_EXTENSION = 5000;

type Syntax = "proto2" | "proto3" | "editions";

/**
 * The text of a schema in the package `t`. `M0` is the type of the records. Every `Any`, and every bytes field whose
 * name starts with `cast`, is filled with a `Payload`.
 */
export function randomSchema(random: Random): string {
  return new SchemaWriter(random).file();
}

class SchemaWriter {
  readonly #random: Random;
  readonly #syntax: Syntax;
  readonly #messages: string[];
  /** Full expansion grows with the number of ways between types, so references are rationed. */
  #references = 9;
  #names = 0;

  constructor(random: Random) {
    this.#random = random;
    this.#syntax = random.pick(["proto2", "proto3", "editions"]);
    this.#messages = [...times(1 + random.below(4), (index) => `M${index}`), "Payload"];
  }

  file(): string {
    const syntax = this.#syntax;
    const closed = syntax === "editions" ? "option features.enum_type = CLOSED;" : "";
    const sparse = [syntax === "proto3" ? 0 : 3, -2147483648, -1, 1, 5, 7, 9, 127, 128, 2147483647];
    return [
      syntax === "editions" ? 'edition = "2023";' : `syntax = "${syntax}";`,
      "package t;",
      ...IMPORTS.map((name) => `import "google/protobuf/${name}.proto";`),
      `enum Dense { ${this.#random.chance(0.5) ? closed : ""} D0 = 0; D1 = 1; D2 = 2; D7 = 7; }`,
      `enum Sparse { ${closed} ${sparse.map((number, index) => `S${index} = ${number};`).join(" ")} }`,
      ...this.#messages.map((name) => this.#message(name)),
    ].join("\n");
  }

  #message(name: string): string {
    const random = this.#random;
    const count = random.chance(0.1) ? 40 + random.below(150) : 1 + random.below(name === "M0" ? 14 : 7);
    if (this.#syntax === "proto3" || random.chance(0.6)) return `message ${name} {\n${this.#fields(count)}\n}`;
    const range = `extensions ${FIRST_EXTENSION} to ${FIRST_EXTENSION + 9};`;
    const extensions = times(1 + random.below(3), (index) => this.#field(FIRST_EXTENSION + index, "extension"));
    return `message ${name} {\n${this.#fields(count)}\n${range}\n}\nextend ${name} { ${extensions.join(" ")} }`;
  }

  #fields(count: number): string {
    const random = this.#random;
    const numbers = new Set<number>();
    for (let next = 1; numbers.size < count; next += random.chance(0.8) ? 1 : 1 + random.below(12)) {
      numbers.add(random.chance(0.08) ? random.pick(EDGE_NUMBERS) : next);
    }
    const left = random.chance(0.3) ? random.shuffle([...numbers]) : [...numbers];
    const lines: string[] = [];
    while (left.length > 0) {
      const isOneof = random.chance(0.12);
      const taken = left.splice(0, isOneof ? 1 + random.below(5) : 1);
      const fields = taken.map((number) => this.#field(number, isOneof ? "oneof" : "message")).join(" ");
      lines.push(isOneof ? `oneof o${this.#names++} { ${fields} }` : fields);
    }
    return lines.join("\n");
  }

  #field(number: number, place: "message" | "oneof" | "extension"): string {
    const random = this.#random;
    const syntax = this.#syntax;
    const type = this.#type();
    const name = `${type === "bytes" && random.chance(0.6) ? "cast" : "f"}${this.#names++}`;
    if (place === "message" && random.chance(0.14)) {
      return `map<${random.pick(KEYS)}, ${type === "Sparse" ? "Dense" : type}> f${this.#names++} = ${number};`;
    }
    const isMessage = /^(M\d|Payload|google)/.test(type);
    const repeated = place !== "oneof" && random.chance(isMessage ? 0.45 : 0.3);
    const optional = place !== "oneof" && (syntax === "proto2" || (syntax === "proto3" && random.chance(0.3)));
    const label = repeated ? "repeated" : optional ? "optional" : "";
    if (syntax === "proto2" && random.chance(0.08)) {
      return `${label} group G${this.#names++} = ${number} { ${this.#fields(random.below(4))} }`;
    }
    const packable = repeated && !isMessage && type !== "string" && type !== "bytes";
    const options = (
      syntax === "editions"
        ? [
            packable && "features.repeated_field_encoding = EXPANDED",
            isMessage && "features.message_encoding = DELIMITED",
            type === "string" && "features.utf8_validation = NONE",
            place === "message" && !repeated && /^[a-z0-9]+$/.test(type) && "features.field_presence = IMPLICIT",
          ]
        : [
            packable && `packed = ${syntax === "proto2"}`,
            syntax === "proto2" && !repeated && INTEGERS.includes(type) && "default = 42",
          ]
    ).filter((option) => option && random.chance(0.4));
    return `${label} ${type} ${name} = ${number}${options.length > 0 ? ` [${options.join(", ")}]` : ""};`;
  }

  #type(): string {
    const random = this.#random;
    if (random.chance(0.25) && this.#references-- > 0) return random.pick(this.#messages);
    if (random.chance(0.13)) {
      return `google.protobuf.${random.chance(0.25) ? `${random.pick(WRAPPERS)}Value` : random.pick(WELL_KNOWN)}`;
    }
    return random.pick(random.chance(0.5) ? NUMBERS : ["string", "string", "string", "bytes", "Dense", "Sparse"]);
  }
}
