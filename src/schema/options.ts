import { type DescExtension, type DescMessage, type Message, mergeFromBinary, type Registry } from "@bufbuild/protobuf";
import { FieldOptions_OptionTargetType as Target } from "@bufbuild/protobuf/wkt";
import { MAX_NAME_LENGTH, MAX_SCHEMA_DEPTH } from "../limits.ts";
import { didYouMean } from "../suggest.ts";
import { encodeOption } from "./encode-option.ts";
import type { AnyField } from "./fields.ts";
import type { Resolver } from "./resolver.ts";
import { errorAt, type PendingOption, quote, type SchemaFile } from "./schema-file.ts";
import { type Definition, type FileSymbols, lookUp } from "./symbols.ts";

const TARGETS: Record<string, Target> = {
  FileOptions: Target.TARGET_TYPE_FILE,
  ExtensionRangeOptions: Target.TARGET_TYPE_EXTENSION_RANGE,
  MessageOptions: Target.TARGET_TYPE_MESSAGE,
  FieldOptions: Target.TARGET_TYPE_FIELD,
  OneofOptions: Target.TARGET_TYPE_ONEOF,
  EnumOptions: Target.TARGET_TYPE_ENUM,
  EnumValueOptions: Target.TARGET_TYPE_ENUM_ENTRY,
  ServiceOptions: Target.TARGET_TYPE_SERVICE,
  MethodOptions: Target.TARGET_TYPE_METHOD,
};

/** protobuf-es's text parser re-encodes an extension each time that it is named, which takes quadratic time. */
const MAX_EXTENSIONS_IN_OPTION = 256;

/** An entry such as `[pb.cpp] { ... }` among the standard features of `features = { ... }`. These never nest. */
const LANGUAGE_FEATURES = /\[[\w. ]*\][ :]*[{<][^{}<>]*[}>] ?[,;]?/g;

/** What is needed to read an option that names extensions. */
interface Extensions {
  readonly registry: Registry;
  readonly resolver: Resolver;
  readonly scopeOf: (option: PendingOption) => Definition;
  /** Whether the registry has all that the schema's files declare and import. */
  readonly isWhole: boolean;
}

/** Sets the options that descriptor.proto declares. They come first, because features decide how types are built. */
export function setStandardOptions(file: SchemaFile): void {
  const options = file.source?.options.filter((option) => !namesExtension(option)) ?? [];
  const withoutExtensions = (option: PendingOption): PendingOption =>
    isCustom(option) ? { ...option, value: option.value.replace(LANGUAGE_FEATURES, "") } : option;
  setOptions(file, options.map(withoutExtensions));
}

/** Sets the options that are extensions, once the schema's types exist. Those that need what is missing are skipped. */
export function setCustomOptions(
  symbols: FileSymbols,
  registry: Registry,
  isWhole: boolean,
  makeResolver: () => Resolver,
): void {
  const options = symbols.file.source?.options.filter(isCustom);
  if (!options?.length) return;
  const scopes = new Map<object | undefined, Definition>(symbols.messages.map((message) => [message.proto, message]));
  const scopeOf = ({ scope }: PendingOption): Definition => scopes.get(scope) ?? symbols.package;
  setOptions(symbols.file, options, { registry, resolver: makeResolver(), scopeOf, isWhole });
}

function namesExtension({ name }: PendingOption): boolean {
  return name.some((part) => part[0] === "(");
}

function isCustom(option: PendingOption): boolean {
  return namesExtension(option) || (option.name[0] === "features" && option.value.includes("["));
}

function setOptions(file: SchemaFile, options: readonly PendingOption[], extensions?: Extensions): void {
  const encoded = new Map<string, Uint8Array>();
  const seen = new Map<Message, Set<string>>();
  for (const option of options) {
    const fail = (reason: string): never => {
      throw errorAt(file, option.offset, `Option ${quote(option.name.join("."))}: ${reason}`);
    };
    if (option.name[0] === "features" && file.proto.syntax !== "editions") fail("only editions have features.");
    const path = resolvePath(option, extensions, fail);
    if (!path) continue;
    const name = path.join();
    const leaf = path[path.length - 1];
    if (leaf.fieldKind !== "list" && leaf.fieldKind !== "map") {
      const names = seen.get(option.target) ?? new Set();
      if (names.has(name)) fail("it is already set.");
      seen.set(option.target, names.add(name));
    }
    const key = `${name}=${option.value}`;
    let namesUnknown = false;
    const onUnknown = (): undefined => {
      namesUnknown = true;
    };
    try {
      const bytes =
        encoded.get(key) ??
        encodeOption(path, option.value, extensions && registryFor(option, leaf, extensions, onUnknown));
      mergeFromBinary(option.type, option.target, bytes);
      encoded.set(key, bytes);
    } catch (error) {
      if (namesUnknown && !extensions?.isWhole) continue;
      fail(`${(error as Error).message.slice(0, MAX_NAME_LENGTH)}.`);
    }
  }
}

/** The fields that the parts of an option's name stand for; undefined if one of them is, or may be, missing. */
function resolvePath(
  option: PendingOption,
  extensions: Extensions | undefined,
  fail: (reason: string) => never,
): AnyField[] | undefined {
  if (option.name.length > MAX_SCHEMA_DEPTH) fail(`its name has more than ${MAX_SCHEMA_DEPTH} parts.`);
  let type: DescMessage | undefined = option.type;
  const path: AnyField[] = [];
  for (const part of option.name) {
    if (!type) return fail(`only a singular message can have a part ${quote(part)}.`);
    let field: AnyField | undefined;
    if (part[0] === "(" && extensions) {
      const { registry, resolver, scopeOf } = extensions;
      const name = part.slice(1, -1);
      const fullName = resolver.extension(name, scopeOf(option));
      field = registry.getExtension(fullName ?? "");
      if (!field && (fullName || resolver.missing.length > 0)) return undefined;
      if (!field) return fail(resolver.explainMissing(name, scopeOf(option), "extension"));
      if (field.extendee.typeName !== type.typeName)
        fail(`it extends ${field.extendee.typeName}, not ${type.typeName}.`);
    } else {
      field = type.fields.find(({ name }) => name === part);
      if (!field) {
        const names = type.fields.map(({ name }) => name);
        return fail(`${type.name} has no such field.${didYouMean(part.slice(0, MAX_NAME_LENGTH), names)}`);
      }
    }
    const targets = field.proto.options?.targets;
    if (targets?.length && !targets.includes(TARGETS[option.type.name]))
      fail("it cannot be set on this kind of declaration.");
    type = field.fieldKind === "message" ? field.message : undefined;
    path.push(field);
  }
  return path;
}

/** Inside a `{ ... }` value, an extension may be named relative to the value's type. */
function registryFor(
  option: PendingOption,
  leaf: AnyField,
  { registry, resolver, scopeOf }: Extensions,
  onUnknown: () => undefined,
): Registry {
  const valueType = leaf.message?.typeName;
  const scope = (valueType && lookUp(`.${valueType}`, scopeOf(option), () => true, "type")) || scopeOf(option);
  let lookups = 0;
  const getExtension = (name: string): DescExtension | undefined => {
    if (++lookups > MAX_EXTENSIONS_IN_OPTION)
      throw new Error(`it names more than the limit of ${MAX_EXTENSIONS_IN_OPTION} extensions`);
    return registry.getExtension(name) ?? registry.getExtension(resolver.extension(name, scope) ?? "") ?? onUnknown();
  };
  const getMessage = (name: string): DescMessage | undefined => registry.getMessage(name) ?? onUnknown();
  return { ...registry, getExtension, getMessage };
}
