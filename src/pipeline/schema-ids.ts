/** The Confluent schema ids whose records are of the job's type. */
export type SchemaIds = "any" | readonly number[];

/** Reads `7`, `[7, 8]`, `"7,8"` or `"any"`, and gives `undefined` for anything else. The ids come back sorted. */
export function parseSchemaIds(value: unknown): SchemaIds | undefined {
  if (value === "any") return value;
  const texts = typeof value === "string" ? value.split(",") : [value].flat().map(String);
  const ids = texts.map((text) => (/^\s*-?\d+\s*$/.test(text) ? Number(text) : Number.NaN));
  return ids.length > 0 && ids.every((id) => id === (id | 0)) ? [...new Set(ids)].sort((a, b) => a - b) : undefined;
}

/** The ids whose records are read, if the options leave some out. */
export function chosenIds({ schemaId }: { readonly schemaId?: unknown }): readonly number[] | undefined {
  const ids = parseSchemaIds(schemaId);
  return ids === "any" ? undefined : ids;
}
