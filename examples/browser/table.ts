import type { Batch, DataType, Field, Row, Value } from "wirecol";
import { element } from "./dom.ts";
import { isNumber } from "./schema.ts";

const MAX_ROWS = 100;
/** How many elements or bytes of one cell are spelled out. */
const MAX_ITEMS = 16;

/** The first rows of the batches. */
export function table(fields: readonly Field[], batches: readonly Batch[]): HTMLElement {
  let rows: Row[] = [];
  for (const batch of batches) if (rows.length < MAX_ROWS) rows = rows.concat(batch.toRows()).slice(0, MAX_ROWS);
  const heading = ({ name, type }: Field): HTMLElement =>
    element("th", { className: isNumber(type) ? "number" : "" }, [name, element("small", {}, [typeText(type)])]);
  const line = (row: Row): HTMLElement => {
    const cells = fields.map(({ name, type }) => cell(row[name], type));
    return element("tr", {}, cells);
  };
  return element("table", {}, [
    element("thead", {}, [element("tr", {}, fields.map(heading))]),
    element("tbody", {}, rows.map(line)),
  ]);
}

function cell(value: Value, type: DataType): HTMLElement {
  const text = valueText(value, type);
  const className = `${isNumber(type) ? "number" : ""} ${value === null ? "null" : ""}`;
  return element("td", { className, title: text }, [text]);
}

function typeText(type: DataType): string {
  return type.kind === "list" ? `${typeText(type.item.type)}[]` : type.kind;
}

function valueText(value: Value, type: DataType): string {
  if (value === null) return "null";
  switch (type.kind) {
    case "enum":
      return type.names.get(value as number) ?? String(value);
    case "float32":
      return String(Number((value as number).toPrecision(7)));
    case "timestamp":
    case "duration": {
      const { seconds, nanos } = value as { seconds: bigint; nanos: number };
      const time = Number(seconds) + nanos / 1e9;
      return (type.kind === "timestamp" && new Date(Math.round(time * 1000)).toJSON()) || `${time}s`;
    }
    case "bytes":
    case "message":
      return some(value as Uint8Array, (byte) => byte.toString(16).padStart(2, "0"), " ");
    case "list":
      return `[${some(value as Value[], (item) => valueText(item, type.item.type))}]`;
    case "map":
      return `{${some([...(value as Map<Value, Value>)], ([key, item]) => `${key}: ${valueText(item, type.value.type)}`)}}`;
    case "struct":
      return `{${some(type.fields, (field) => `${field.name}: ${valueText((value as Row)[field.name], field.type)}`)}}`;
    default:
      return String(value);
  }
}

function some<Item>(items: ArrayLike<Item>, text: (item: Item) => string, separator = ", "): string {
  const first = Array.from({ length: Math.min(items.length, MAX_ITEMS) }, (_, index) => text(items[index]));
  return first.join(separator) + (items.length > MAX_ITEMS ? " …" : "");
}
