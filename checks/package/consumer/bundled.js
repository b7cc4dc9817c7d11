// A user's program for Node that is bundled before it runs.
import { convert } from "wirecol/node";

const notices = [];
convert({
  inputs: "many.bin",
  schema: "shop.proto",
  message: "Order",
  fields: ["id"],
  framing: "delimited",
  output: "bundled.arrow",
  threads: 2,
  onNotice: ({ message }) => notices.push(message),
}).then(({ rows, threads }) => console.log(JSON.stringify({ rows, threads, notices })));
