/** The defects of a schema in words: as notices, and as the error for a message that cannot be used. */
import type { Advice } from "../advice.ts";
import { describePlace, WirecolError } from "../errors.ts";
import type { Clash, Defects } from "./defects.ts";
import type { Import } from "./imports.ts";
import type { Unresolved } from "./resolver.ts";
import { placeAt, placeOf, quote } from "./schema-file.ts";

const NAMES_IN_NOTICE = 5;
const SENTENCES_IN_NOTICE = 3;
/** An error names everything, but finding a place means reading its file up to there. */
const PLACES_IN_LIST = 200;

export function noticesOf({ missing, leftOut, clashes, unknownExtensions }: Defects): string[] {
  const leftOutNames = new Set(Array.from(leftOut.keys(), ({ proto }) => proto.name));
  const absent = missing.filter((name) => !leftOutNames.has(name)).map(quote);
  const names = (items: readonly string[]): string =>
    items.slice(0, NAMES_IN_NOTICE).join(", ") +
    (items.length > NAMES_IN_NOTICE ? ` and ${items.length - NAMES_IN_NOTICE} more` : "");
  const sentences = <Item>(items: readonly Item[], word: (item: Item) => string, rest: string): string[] => [
    ...items.slice(0, SENTENCES_IN_NOTICE).map(word),
    ...(items.length > SENTENCES_IN_NOTICE ? [`${rest}: ${items.length - SENTENCES_IN_NOTICE}.`] : []),
  ];
  return [
    absent.length > 0 && `The schema is read without these imports, which were not found: ${names(absent)}.`,
    ...sentences([...leftOut.values()], describeLeftOut, "Other files that are left out"),
    ...sentences(clashes, describeClash, "Other names that are defined more than once"),
    unknownExtensions.length > 0 &&
      `These extensions lack their types, and are read as unknown fields: ${names(unknownExtensions)}.`,
  ].filter((text) => text !== false);
}

export function explainUnusable(message: string, defects: Defects): WirecolError {
  const error = defects.errorAround(`.${message}`);
  if (error) return new WirecolError("schema", `${error.reason} ${describeDeclarer(message, defects)}`, error.place);
  const found = defects.of(`.${message}`);
  const clashes = found.filter((defect) => "sites" in defect);
  const unresolved = found.filter((defect) => "missing" in defect);
  const imports = distinct([...new Set(unresolved.map(({ missing }) => missing))].flat(), ({ name }) => name);
  const errors = new Map(Array.from(defects.leftOut, ([{ proto }, error]) => [proto.name, error]));
  const absent = imports.filter(({ name }) => !errors.has(name));
  const reason = [
    `The type ${message} cannot be used.`,
    ...clashes.map(describeClash),
    ...(clashes.length > 0 ? ["Give only the files that you mean."] : []),
    ...describeUnresolved(unresolved),
    ...imports.flatMap(({ name }) => errors.get(name) ?? []).map(describeLeftOut),
    ...describeAbsent(absent),
  ];
  const isOnDisk = absent.some(({ importer }) => importer.searched);
  const advice: Advice[] = isOnDisk
    ? [{ purpose: "To add the folder that holds them", options: { importPaths: null } }]
    : [];
  const place = placeOf(unresolved[0] ?? clashes[0].sites[1]);
  return new WirecolError("schema", reason.join(" "), place, { advice });
}

function describeDeclarer(message: string, defects: Defects): string {
  const other = defects.siteOf(`.${message}`);
  return `This file declares ${message}${other ? `, and so does ${describePlace(placeOf(other))}` : ""}.`;
}

function describeLeftOut({ message }: WirecolError): string {
  return `A file is left out of the schema: ${message}`;
}

function describeClash({ subject, sites }: Clash): string {
  const [first, second] = sites.slice(0, 2).map((site) => describePlace(placeOf(site)));
  return `${subject} is defined at ${first} and again at ${second}${sites.length > 2 ? `, ${sites.length} times in all` : ""}.`;
}

function describeUnresolved(unresolved: readonly Unresolved[]): string[] {
  const names = distinct(unresolved, ({ file, name }) => `${file.proto.name} ${name}`);
  const list = (items: readonly Unresolved[]): string => withPlaces(items, (item) => describePlace(placeOf(item)));
  const unknown = names.filter(({ fallback }) => !fallback);
  const doubted = names.filter(({ fallback }) => fallback);
  return [
    unknown.length > 0 && `It needs types that were not found: ${list(unknown)}.`,
    doubted.length > 0 &&
      `A missing import may declare a nearer type for ${list(doubted)}. If none does, write the full name with a dot first, as in ${quote(doubted[0].fallback ?? "")}.`,
  ].filter((text) => text !== false);
}

function describeAbsent(imports: readonly Import[]): string[] {
  if (imports.length === 0) return [];
  const list = withPlaces(imports, ({ importer, name }) =>
    describePlace(placeAt(importer, importer.source?.imports.get(name))),
  );
  const { searched } = imports[0].importer;
  return [
    `The files that name them lack these imports: ${list}.`,
    ...(searched?.length ? [`Searched ${searched.join(", ")}.`] : []),
    'A descriptor set has all imports if it is made with "buf build -o schema.binpb" or "protoc --include_imports".',
  ];
}

function withPlaces<Item extends { name: string }>(items: readonly Item[], place: (item: Item) => string): string {
  return items.map((item, index) => quote(item.name) + (index < PLACES_IN_LIST ? ` (${place(item)})` : "")).join(", ");
}

/** The first item of each key. */
function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}
