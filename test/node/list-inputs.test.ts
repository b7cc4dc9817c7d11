import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { identityOf, listInputs, refuseAddress } from "../../src/node/list-inputs.ts";
import { workspace } from "./fixtures.ts";

/** Makes these files and symbolic links, and works in their folder. */
function enter(files, links = {}, cwd = ".") {
  const { at } = workspace(Object.fromEntries(files.map((name) => [name, name])));
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
  const before = process.cwd();
  process.chdir(at(cwd));
  onTestFinished(() => process.chdir(before));
  return at;
}

const names = async (...patterns) => (await listInputs(patterns)).map(({ name }) => name).join(" ");
const refusal = (file, message) => ({ kind: "argument", file, message: expect.stringMatching(message) });

describe("a glob", () => {
  const FILES = ["d1/a.pb", "d1/s/b.pb", "d1/_SUCCESS", "d1/.c.pb", "d1-x.pb", "d10/a.pb", "d2/a.pb", ".h/a.pb"];

  test.each([
    ["*/*.pb", "d1/a.pb d10/a.pb d2/a.pb"],
    ["./d?/a.pb", "d1/a.pb d2/a.pb"],
    ["**/*.pb", "d1-x.pb d1/a.pb d1/s/b.pb d10/a.pb d2/a.pb"],
    ["**/s/**/*.pb", "d1/s/b.pb"],
    ["d1/**", "d1/_SUCCESS d1/a.pb d1/s/b.pb"],
    ["d1*", "d1-x.pb d1/a.pb d1/s/b.pb d10/a.pb"],
    ["d1*/", "d1/a.pb d1/s/b.pb d10/a.pb"],
    ["d{2..10}/*", "d10/a.pb d2/a.pb"],
    ["{d1/s,d2,none}/*.pb", "d1/s/b.pb d2/a.pb"],
    ["{d1,d1/s}", "d1/a.pb d1/s/b.pb"],
    ["d[!1]/*", "d2/a.pb"],
    [".h/*", ".h/a.pb"],
  ])("%s", async (glob, wanted) => {
    enter(FILES);
    expect(await names(glob)).toBe(wanted);
  });

  test("passes through the working folder", async () => {
    const at = enter(FILES, {}, "d1");
    expect(await names("../*/a.pb")).toBe("../d1/a.pb ../d10/a.pb ../d2/a.pb");
    expect(await names("../d1/*.pb")).toBe("a.pb");
    expect(await names(at("d?/a.pb"))).toBe(`${at("d1/a.pb")} ${at("d2/a.pb")}`);
  });

  test("leaves out datasets and markers among the folders that it matches", async () => {
    enter(["in/a/1.pb", "in/_temporary/2.pb", "in/out/_wirecol/job.json", "in/out/part.parquet"]);
    expect(await names("in/*")).toBe("in/a/1.pb");
  });

  test("finds files through a link to a folder that it has passed at another depth", async () => {
    enter(["a/none", "b/1.pb"], { "a/link": "../b" });
    expect(await names("*/*/*.pb")).toBe("a/link/1.pb");
  });

  test("that matches nothing is an error", async () => {
    enter(FILES);
    for (const glob of ["none/*", "d1-x.pb/*", "*.txt"]) {
      await expect(names(glob)).rejects.toMatchObject(refusal(glob, "No file matches"));
    }
  });
});

test("a folder is sorted name by name, so a subfolder comes before a longer name", async () => {
  enter(["in/a/z", "in/a-b", "in/B"], { "in/A": "../event.proto" });
  expect(await names("in")).toBe("in/A in/B in/a/z in/a-b");
});

describe("every file is listed once", () => {
  const LINKS = { "in/latest": "may", "in/first.pb": "may/1.pb", "in/may/up": "..", "in/more": "../other" };

  test.each([
    ["in"],
    ["in/*"],
    ["in/**/*.pb"],
    ["in/first.pb", "in/latest", "in/may", "in/more"],
    ["in", "in/*", "in"],
  ])("under its real name, from %s", async (...patterns) => {
    enter(["in/may/1.pb", "other/2.pb"], LINKS);
    const inputs = await listInputs(patterns);
    expect(inputs.map(({ path }) => readFileSync(path, "utf8")).sort()).toEqual(["in/may/1.pb", "other/2.pb"]);
    expect(inputs.map(({ name }) => name)).toContain("in/may/1.pb");
  });

  test("whatever its spellings, unless one name is given again; a hard link is another file", async () => {
    enter(["in/a", "b"]);
    linkSync("in/a", "in/z");
    expect(await names("in", "in/a", "./in/a")).toBe("in/a in/z");
    expect(await names("in/a", "b", "in/a", "in")).toBe("in/a b in/a in/z");
  });

  test("and inode numbers are compared in full", () => {
    expect(identityOf({ dev: 1n, ino: 2n ** 60n })).not.toBe(identityOf({ dev: 1n, ino: 2n ** 60n + 1n }));
  });
});

describe("what cannot be read is an error", () => {
  test.each(["gone", "b.pb"])("a link to %s", async (target) => {
    enter(["in/a.pb", "in/c.txt"], { "in/b.pb": target });
    for (const pattern of ["in", "in/*.pb", "**/*.pb", "in/*/x"]) {
      await expect(names(pattern)).rejects.toMatchObject(refusal("in/b.pb", "leads nowhere"));
    }
    expect(await names("**/*.txt")).toBe("in/c.txt");
  });

  test("a FIFO, unless it is named", async () => {
    enter(["in/a.pb"]);
    execFileSync("mkfifo", ["in/pipe"]);
    for (const pattern of ["in", "in/*"])
      await expect(names(pattern)).rejects.toMatchObject(refusal("in/pipe", "FIFO"));
    expect(await names("in/*.pb")).toBe("in/a.pb");
    expect(await listInputs("in/pipe")).toMatchObject([{ path: "in/pipe", size: null }]);
  });

  test("a folder with no permission", async () => {
    const at = enter(["in/a/1.pb", "in/b/2.pb"]);
    chmodSync(".", 0o755);
    chmodSync("in/b", 0);
    onTestFinished(() => chmodSync(at("in/b"), 0o755));
    await names("in/a/*");
    // Root may read anything.
    if (process.geteuid() === 0) {
      process.seteuid(65534);
      onTestFinished(() => process.seteuid(0));
    }
    for (const pattern of ["in", "in/*", "in/*/*.pb", "in/**/1.pb", "in/b/*"]) {
      await expect(names(pattern)).rejects.toMatchObject(refusal("in/b", "permission denied"));
    }
    expect(await names("in/a*/*")).toBe("in/a/1.pb");
  });

  test.each(["http://host/a?b", "s3://bucket/*.pb", "file:///a"])("the address %s", async (address) => {
    const scheme = address.slice(0, address.indexOf("/") + 2);
    await expect(names(address)).rejects.toMatchObject({ kind: "argument", message: expect.stringContaining(scheme) });
    expect(() => refuseAddress(address, "write")).toThrow(`Cannot write ${scheme}`);
    expect(() => refuseAddress("C://data", "write")).not.toThrow();
  });
});

test.skipIf(process.platform !== "linux")(
  "a name that is not UTF-8 is kept as bytes, and printed with escapes",
  async () => {
    enter(["in/a"]);
    const path = (byte) => Buffer.concat([Buffer.from("in/é"), Buffer.of(byte), Buffer.from(".pb")]);
    writeFileSync(path(0xe9), "x");
    for (const pattern of ["in", "in/*.pb", "in/é\ufffd.pb"]) {
      expect((await listInputs(pattern)).at(-1)).toMatchObject({ name: "in/é\\xe9.pb", path: path(0xe9), size: 1 });
    }
    writeFileSync(path(0xe8), "y");
    expect(await names("in/*.pb")).toBe("in/é\\xe8.pb in/é\\xe9.pb");
    await expect(names("in/é\ufffd.pb")).rejects.toThrow("fits several files");
  },
);

test("the time of modification is the number that stat gives", async () => {
  enter(["a"]);
  for (const time of [1_700_000_000.123456, 0.000001, 4_000_000_000.999999, new Date(-1500)]) {
    utimesSync("a", time, time);
    expect((await listInputs("a"))[0].modified).toBe(statSync("a").mtimeMs);
  }
});
