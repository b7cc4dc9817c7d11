/** How text is escaped in each place it can stand. The tables of the WebAssembly writer are filled from these. */

/** JSON allows DEL and the C1 controls as they are, but a terminal would act on them. */
function escapeControls(json: string): string {
  return json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

function escapeJsonString(text: string): string {
  return escapeControls(JSON.stringify(text).slice(1, -1));
}

function doubleQuotes(text: string): string {
  return text.replaceAll('"', '""');
}

export const ESCAPES = {
  /** The inside of a JSON string. */
  string: escapeJsonString,
  /** Ready-made JSON. */
  json: escapeControls,
  /** The same two within a quoted CSV cell. */
  stringInCell: (text: string): string => doubleQuotes(escapeJsonString(text)),
  jsonInCell: (text: string): string => doubleQuotes(escapeControls(text)),
  /** The inside of a quoted CSV cell. */
  cell: doubleQuotes,
} as const;

export type EscapeName = keyof typeof ESCAPES;
