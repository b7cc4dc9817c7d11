// A user's program for Node.
import { writeFileSync } from "node:fs";
import { convert, loadSchema, readBatches, type Summary } from "wirecol/node";
import { inferShapes } from "wirecol/tensor";

const options = { schema: loadSchema("shop.proto"), message: "Order", fields: ["id"] };

let rows = 0;
for await (const batch of readBatches("orders.bin", options)) rows += batch.numRows;

const summary: Summary = await convert({ ...options, inputs: "many.bin", output: "many.arrow", threads: 2 });

writeFileSync("shop.binpb", options.schema.toDescriptorSet());
const selection = { descriptorSource: "shop.binpb", messageType: "shop.Order", fieldNames: ["id"] };
const { sizes } = inferShapes({ ...selection, shape: [5], outputTypes: ["int64"] });

console.log(JSON.stringify({ rows, converted: summary.rows, threads: summary.threads, sizes }));

export function mistakes(): void {
  // @ts-expect-error
  convert({ inputs: "orders.bin", to: "xml" });
}
