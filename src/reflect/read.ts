import { MAX_DEPTH } from "../limits.ts";
import type { FieldModel, MessageModel } from "../schema/model.ts";
import { Action, type LocatedFault, Verdict, type Visitor, Walk } from "../schema/walk.ts";
import { type MessageTree, NONE } from "./message.ts";

/** Parses messages into a tree. The hot members use `private`, which V8 reads faster. */
export class MessageReader implements Visitor {
  private readonly tree: MessageTree;
  /** The messages that are being read, by depth. */
  private readonly open: number[] = new Array(MAX_DEPTH + 2).fill(NONE);
  private readonly walk: Walk = new Walk(this);

  constructor(tree: MessageTree) {
    this.tree = tree;
  }

  /** Adds a message whose spans index `bytes`, or gives `NONE` if it is malformed. `depth` messages are around it. */
  read(model: MessageModel, bytes: Uint8Array, start: number, end: number, depth: number): number {
    const message = this.tree.newMessage();
    this.open[depth] = message;
    return this.walk.run(model, bytes, start, end, end, depth) === Verdict.SOUND ? message : NONE;
  }

  /** Why the last message was malformed. */
  get fault(): LocatedFault {
    return this.walk.fault as LocatedFault;
  }

  field(walk: Walk): Action {
    const { tree, open } = this;
    const { field, depth, start, end } = walk;
    const message = open[depth];
    if (field === null) tree.addUnknown(message, 0, walk.fieldStart, walk.fieldEnd);
    else if (field.message !== null) {
      // Unlike the occurrences of a field, the items of a MessageSet do not merge.
      if ((walk.type as MessageModel).isMessageSet) tree.remove(message, field.number);
      open[depth + 1] = tree.add(message, field);
    } else if (start < end || !field.packable) tree.addSpan(message, field, start, end);
    return Action.READ;
  }

  undeclared({ field, depth, number }: Walk, start: number, end: number): void {
    this.tree.cutFromLastSpan(this.open[depth], field as FieldModel, start, end);
    this.tree.addUnknown(this.open[depth], number, start, end);
  }
}
