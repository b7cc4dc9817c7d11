/** The attributes that decoding, encoding and shape inference share, resolved once. */
import { ANYTHING, type Rules } from "../check-options.ts";
import { compile } from "../decoder/compile.ts";
import type { Decoder } from "../decoder/types.ts";
import type { DeclaredField, DeclaredMessage } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { didYouMean } from "../suggest.ts";
import { RecentCache } from "./recent-cache.ts";
import { type DescriptorSource, findMessageType } from "./sources.ts";
import { argumentError } from "./tensor.ts";

export interface SelectionOptions {
  /** A full name, with no leading dot. */
  readonly messageType: string;
  /** Names as declared, or full names of extensions. */
  readonly fieldNames: readonly string[];
  /** Default: `"local://"`. */
  readonly descriptorSource?: DescriptorSource;
}

export const SELECTION_RULES: Rules<SelectionOptions> = {
  messageType: ANYTHING,
  fieldNames: ANYTHING,
  descriptorSource: ANYTHING,
};

export class Selection {
  readonly message: DeclaredMessage;
  readonly fields: readonly DeclaredField[];
  /** For each field, its column and its first place in `fields`: one that is requested twice is read once. */
  readonly columnIndexes: readonly number[];
  readonly firstRequests: readonly number[];
  readonly #distinct: readonly DeclaredField[];
  #decoder: Decoder | undefined;

  constructor(message: DeclaredMessage, fieldNames: readonly string[]) {
    const byName = new Map(message.fields.map((field) => [requestName(field), field]));
    this.message = message;
    this.fields = fieldNames.map((name) => {
      const field = byName.get(name);
      if (field) return field;
      throw argumentError(`${message.desc.typeName} has no field "${name}".${didYouMean(String(name), byName.keys())}`);
    });
    const firsts = new Map<DeclaredField, { column: number; request: number }>();
    const found = this.fields.map((field, request) => {
      const first = firsts.get(field) ?? { column: firsts.size, request };
      firsts.set(field, first);
      return first;
    });
    this.#distinct = [...firsts.keys()];
    this.columnIndexes = found.map(({ column }) => column);
    this.firstRequests = found.map(({ request }) => request);
  }

  get decoder(): Decoder {
    const { schema, desc } = this.message;
    this.#decoder ??= compile({
      schema: schema as Schema,
      message: desc,
      fields: this.#distinct.map(({ name }) => name),
      mapping: "wire",
    });
    return this.#decoder;
  }
}

const selections = new WeakMap<DeclaredMessage, RecentCache<Selection>>();

export function select({ descriptorSource, messageType, fieldNames }: SelectionOptions): Selection {
  const message = findMessageType(descriptorSource, messageType);
  if (!Array.isArray(fieldNames) || fieldNames.some((name) => typeof name !== "string")) {
    throw argumentError("fieldNames must be an array of strings.");
  }
  const cache = selections.get(message) ?? new RecentCache();
  selections.set(message, cache);
  return cache.get(JSON.stringify(fieldNames), () => new Selection(message, fieldNames));
}

/** Checks that an option has an entry for each field. */
export function checkPerField(list: readonly unknown[] | undefined, what: string, { fields }: Selection): void {
  if (Array.isArray(list) && list.length === fields.length) return;
  throw argumentError(`${what} must be an array with one entry for each of the ${fields.length} fieldNames.`);
}

function requestName({ desc }: DeclaredField): string {
  return desc.kind === "extension" ? desc.typeName : desc.name;
}
