import { Batch } from "wirecol";
import * as scenarios from "./scenarios.js";

self.onmessage = async ({ data: { name, argument } }) => {
  try {
    const result = await { ...scenarios }[name](argument);
    if (result instanceof Batch) postMessage({ batch: result.toData() }, result.buffers());
    else postMessage({ result });
  } catch (error) {
    postMessage({ error: String(error.stack) });
  }
};
