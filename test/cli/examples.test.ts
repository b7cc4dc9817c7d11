import { expect, test } from "vitest";
import { bytes, example, floats, ints } from "../node/examples.ts";
import { workspace } from "../node/fixtures.ts";
import { runCommand } from "../support/command.ts";
import { tfrecord } from "../support/frames.ts";
import { range } from "../support/lists.ts";

const trip = (id) => example({ id: ints(id), fare: floats(id + 0.5), paid: bytes("Cash") });
const odd = example({ id: ints(-1), fare: floats(1, 2), paid: bytes([255]) });
const oddAtEnd = tfrecord([...range(0, 30_000).map(trip), odd]);

function run(data, ...args) {
  const { status, stdout, stderr } = runCommand(args, {
    cwd: workspace({ data }).folder,
    input: args.includes("-") ? data : undefined,
  });
  return { status, stderr, lines: stdout.trimEnd().split("\n") };
}
const cells = (line) =>
  line
    .split("│")
    .slice(1, -1)
    .map((cell) => cell.trim());

test("--scalars gives a plain CSV", () => {
  const { lines } = run(tfrecord([trip(1), trip(2)]), "convert", "data", "--scalars", "--to=csv");
  expect(lines).toEqual(["fare,id,paid", "1.5,1,Cash", "2.5,2,Cash"]);
});

test("a list compared with no any or all gets the advice of --scalars", () => {
  const { status, stderr } = run(tfrecord([trip(1)]), "convert", "data", "--where=fare > 1");
  expect([status, stderr]).toEqual([2, expect.stringContaining("--scalars")]);
});

test.each(["data", "-"])("head %s shows scalars, whatever follows its rows", (input) => {
  const { status, lines } = run(oddAtEnd, "head", input, "-n2");
  expect(status).toBe(0);
  expect(lines.map(cells)).toContainEqual(["1.5", "1", "Cash"]);
});

test("head with a filter shows a far record that no sample would foresee", () => {
  const { status, lines } = run(oddAtEnd, "head", "data", "--where=id < 0");
  expect(status).toBe(0);
  expect(lines.map(cells)).toContainEqual(["[1, 2]", "-1", "0xff"]);
});
