import type { GuessedField, GuessedMessage } from "./guess.ts";

export const PROTO_HEADER = "// Guessed by wirecol inspect.";

/** A `.proto` file under which every field of the surveyed records is known, `losses` aside. */
export function protoText(root: GuessedMessage): string {
  const models = new Set([root]);
  for (const { fields } of models) {
    for (const field of fields) if (field.message && !caveatOf(field)) models.add(field.message);
  }
  // Both keep a written zero apart from an absent field. Only editions let a group name its type.
  const editions = [...models].some(({ fields }) => fields.some(({ type }) => type === "group"));
  const header = [
    `${PROTO_HEADER} Names are not in the data: rename freely.`,
    "// An int64 may really be a bool, an enum or a zigzag sint64.",
    editions ? 'edition = "2023";' : 'syntax = "proto2";',
  ];
  const messages = [...models].map(({ typeName, fields }) => {
    const lines = fields.filter(isDeclarable).map((field) => `  ${declaration(field, editions)}\n`);
    return `message ${typeName} {${lines.length > 0 ? "\n" : ""}${lines.join("")}}\n`;
  });
  return [`${header.join("\n")}\n`, ...messages].join("\n");
}

/** Why no declaration of this type can take in all that it holds. For all but the root, the remedy is `bytes`. */
export function losses(model: GuessedMessage): string[] {
  // A group cannot be bytes, so its troubles are its parent's.
  const parts = new Set([model]);
  const reasons: string[] = [];
  for (const { fields, misfits } of parts) {
    reasons.push(...misfits);
    for (const { type, number, message, caveat } of fields) {
      if (type === "group" && caveat) reasons.push(`group ${number} cannot be described: ${caveat}`);
      if (type === "group" && message) parts.add(message);
    }
  }
  return reasons;
}

/** Why a message field is declared as `bytes`. */
export function caveatOf({ type, caveat, message }: GuessedField): string | undefined {
  return type === "message" ? (caveat ?? (message ? losses(message)[0] : undefined)) : undefined;
}

function isDeclarable({ number, type, message }: GuessedField): boolean {
  return (number < 19_000 || number > 19_999) && (type !== "group" || message !== null);
}

function declaration(field: GuessedField, editions: boolean): string {
  const caveat = caveatOf(field);
  const singular = editions ? "" : "optional ";
  const type = caveat ? "bytes" : (field.message?.typeName ?? field.type);
  const option =
    field.type === "group" ? "features.message_encoding = DELIMITED" : field.packed && !editions && "packed = true";
  const options = option ? ` [${option}]` : "";
  const comment = caveat ? ` // a message, but ${caveat}` : "";
  return `${field.repeated ? "repeated " : singular}${type} ${field.name} = ${field.number}${options};${comment}`;
}
