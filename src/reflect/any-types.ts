import { utf8Text } from "../columns/text.ts";
import { MAX_NAME_LENGTH } from "../limits.ts";
import { modelOf, type SchemaTypes } from "../schema/model.ts";
import { layoutOf, type MessageLayout } from "./json-layout.ts";
import { SpanTable } from "./span-table.ts";

const SLASH = 0x2f;
/** After so many names, those that were met are forgotten. */
const MAX_NAMES = 256;

/** Finds the types that the URLs of `Any` values name, with one string for each name. All URLs lie in one buffer. */
export class AnyTypes {
  readonly #schema: SchemaTypes | null;
  readonly #names = new SpanTable();
  /** By a name's value in the table, less one. */
  readonly #layouts: (MessageLayout | null)[] = [];

  constructor(schema: SchemaTypes | null) {
    this.#schema = schema;
  }

  /** Null if the schema has no such type. */
  find(bytes: Uint8Array, url: number, end: number): MessageLayout | null {
    let start = end;
    while (start > url && bytes[start - 1] !== SLASH) start--;
    if (end - start > MAX_NAME_LENGTH) return null;
    const layouts = this.#layouts;
    if (layouts.length === MAX_NAMES) layouts.length = 0;
    if (layouts.length === 0) this.#names.reset(MAX_NAMES);
    const index = this.#names.intern(bytes, start, end, layouts.length + 1) - 1;
    if (index === layouts.length) {
      const desc = this.#schema?.registry.getMessage(utf8Text(bytes.subarray(start, end)));
      layouts.push(desc ? layoutOf(modelOf(this.#schema, desc), "protoJson") : null);
    }
    return layouts[index];
  }
}
