import { Batch } from "wirecol";
import * as scenarios from "./scenarios.js";

function inWorker(name, argument) {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.postMessage({ name, argument });
  return new Promise((resolve, reject) => {
    worker.onerror = reject;
    worker.onmessage = ({ data }) => {
      if (data.error) reject(new Error(data.error));
      else resolve(data.batch ? Batch.from(data.batch) : data.result);
    };
  });
}

globalThis.run = async (thread, name, argument) => {
  // Code that the test's driver calls directly is exempt from the page's policy.
  await new Promise((resolve) => setTimeout(resolve));
  const result = await (thread === "worker" ? inWorker(name, argument) : { ...scenarios }[name](argument));
  return result instanceof Batch ? result.toRows() : result;
};
