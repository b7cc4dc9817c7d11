// Trains a linear model on protobuf records. Build wirecol, then run `npm install && npm start` in this folder.
import * as tf from "@tensorflow/tfjs";
import { Schema } from "wirecol";
import { decodeProto, encodeProto } from "wirecol/tensor";

const trip = {
  descriptorSource: Schema.fromProto(`
    syntax = "proto3";
    message Trip {
      repeated float legs_km = 1;
      int32 passengers = 2;
      optional float fare = 3;
    }`),
  messageType: "Trip",
  fieldNames: ["legs_km", "passengers", "fare"],
};
const MAX_LEGS = 3;
const BATCH_SIZE = 64;

/** Made-up trips that cost 3, plus 2 a kilometre, plus 0.5 a passenger. Yours would come from a file or a queue. */
function makeRecords(count) {
  const sizes = new Int32Array(3 * count);
  const legs = Float32Array.from({ length: count * MAX_LEGS }, () => 2 * Math.random());
  const passengers = Int32Array.from({ length: count }, () => 1 + 4 * Math.random());
  const fares = new Float32Array(count);
  for (let row = 0; row < count; row++) {
    const legCount = 1 + (row % MAX_LEGS);
    const distance = legs.subarray(row * MAX_LEGS, row * MAX_LEGS + legCount).reduce((sum, km) => sum + km);
    fares[row] = 3 + 2 * distance + 0.5 * passengers[row];
    sizes.set([legCount, 1, 1], 3 * row);
  }
  return encodeProto({
    ...trip,
    sizes: { shape: [count, 3], data: sizes },
    values: [
      { dtype: "float32", shape: [count, MAX_LEGS], data: legs },
      { dtype: "int32", shape: [count, 1], data: passengers },
      { dtype: "float32", shape: [count, 1], data: fares },
    ],
  }).bytes;
}

function toBatch(bytes) {
  const { values } = decodeProto({
    ...trip,
    bytes,
    outputTypes: ["float32", "int32", "float32"],
    // Every batch gets the same width, and a trip with no fare is an error, not a free ride.
    maxCounts: [MAX_LEGS, null, null],
    missingValues: [null, null, { error: true }],
  });
  return tf.tidy(() => {
    // TensorFlow.js takes each typed array as it is.
    const [legs, passengers, fare] = values.map(({ data, shape, dtype }) => tf.tensor(data, shape, dtype));
    return { xs: tf.concat([legs, passengers.toFloat()], 1), ys: fare };
  });
}

const records = makeRecords(2048);
const batches = tf.data.generator(function* () {
  for (let start = 0; start < records.length; start += BATCH_SIZE)
    yield toBatch(records.slice(start, start + BATCH_SIZE));
});

const model = tf.sequential({ layers: [tf.layers.dense({ units: 1, inputShape: [MAX_LEGS + 1] })] });
model.compile({ optimizer: tf.train.momentum(0.02, 0.9), loss: "meanSquaredError" });
await model.fitDataset(batches, {
  epochs: 6,
  verbose: 0,
  callbacks: { onEpochEnd: (epoch, { loss }) => console.log(`epoch ${epoch + 1}: loss ${loss.toFixed(4)}`) },
});

const [weights, bias] = model.getWeights().map((tensor) => Array.from(tensor.dataSync(), (value) => value.toFixed(2)));
console.log(
  `fare = ${bias} + [${weights.slice(0, MAX_LEGS).join(", ")}] * legs_km + ${weights[MAX_LEGS]} * passengers`,
);
