import type { Decoder } from "../decoder/types.ts";
import { JoinedRecordsCheck } from "../detect/joined-records.ts";
import type { Block, ElementOptions } from "../framing/types.ts";
import type { Split } from "../plan/plan.ts";
import { type DeclaredMessage, fieldFor, type UnknownField } from "../schema/model.ts";
import type { JobOptions } from "./options.ts";
import { checksWireTypes } from "./rules.ts";

const MAX_UNKNOWN_FIELDS = 64;

/** What to do with the top-level fields of an input that is one message, which may be too large to hold. */
export class TopLevel {
  /** Absent where the message must be decoded whole. */
  readonly elements: ElementOptions | undefined;
  readonly elementType: DeclaredMessage | null | undefined;
  /** Whether the rows depend on other top-level fields, which may come after them. */
  readonly needsContext: boolean = false;
  readonly unknownFields: UnknownField[] = [];
  readonly #joined: JoinedRecordsCheck | undefined;

  constructor(
    file: string | undefined,
    { type, decoder, split }: { type: DeclaredMessage | null; decoder?: Decoder; split?: Split | null },
    options: JobOptions,
  ) {
    const isGuessed = (options.framing ?? "auto") === "auto";
    this.#joined = type && isGuessed ? new JoinedRecordsCheck(type, file) : undefined;
    if (!decoder) this.elements = { roleOf: () => "element", isAnyField: true };
    if (!split || !type) return;

    const { fieldNumber: list, contextFields } = split;
    const strict = checksWireTypes(options);
    this.needsContext = contextFields.length > 0;
    this.elementType = type.field(list)?.message;
    this.elements = {
      messages: !!this.elementType,
      roleOf: (number, wireType) => {
        const role = number === list ? "element" : contextFields.includes(number) ? "context" : "other";
        // A selected field of the wrong wire type goes on to the decoder, which reports it.
        return fieldFor(type, number, wireType) || (strict && role !== "other") ? role : "unknown";
      },
      onField: (number, wireType, offset) => {
        this.#joined?.add(number, wireType, offset);
        if (!fieldFor(type, number, wireType)) this.#addUnknown({ typeName: type.typeName, number });
      },
    };
  }

  /** Looks for records that were joined with no framing, in some top-level fields that start at `offset`. */
  watch(data: Uint8Array, offset: number): void {
    this.#joined?.addAll(data, offset);
  }

  /** Does so in a block that holds all of its fields. Of the others, the framer tells as it drops them. */
  watchBlock({ records, offset }: Block): void {
    if (!this.elements?.onField) this.watch(records.data, offset ?? 0);
  }

  #addUnknown(field: UnknownField): void {
    const known = this.unknownFields;
    if (known.length < MAX_UNKNOWN_FIELDS && !known.some(({ number }) => number === field.number)) known.push(field);
  }
}
