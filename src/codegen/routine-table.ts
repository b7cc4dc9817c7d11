import type { Routine } from "./frame.ts";

/** Gives each routine of a lazy program its slot in the function table that the program's modules share. */
export class RoutineTable {
  /** By slot. Writing a routine adds those that it calls. */
  readonly routines: Routine[] = [];
  readonly #slots = new Map<string, number>();

  slotOf(routine: Routine): number {
    const slot = this.#slots.get(routine.name) ?? this.routines.push(routine) - 1;
    this.#slots.set(routine.name, slot);
    return slot;
  }
}
