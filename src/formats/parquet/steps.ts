import * as arrow from "#flechette";
import type { Column } from "../../columns/types.ts";
import { childPath } from "../arrow/schema.ts";

/** A column, and the way to it from the row. */
export interface Step {
  readonly parent: Step | null;
  readonly field: arrow.Field;
  readonly column: Column;
  readonly path: string;
  /** Parquet's greatest definition and repetition levels here. */
  readonly definition: number;
  readonly repetition: number;
}

export function stepTo(parent: Step | null, field: arrow.Field, column: Column): Step {
  const repeated = isRepeated(field) ? 1 : 0;
  return {
    parent,
    field,
    column,
    path: parent ? childPath(parent.path, parent.column.type, field) : field.name,
    definition: (parent?.definition ?? 0) + (field.nullable ? 1 : 0) + repeated,
    repetition: (parent?.repetition ?? 0) + repeated,
  };
}

export function isRepeated({ type }: arrow.Field): boolean {
  return type.typeId === arrow.Type.List || type.typeId === arrow.Type.Map;
}

/** The steps from the top-level column down to this one. */
export function wayTo(step: Step): Step[] {
  return step.parent ? [...wayTo(step.parent), step] : [step];
}
