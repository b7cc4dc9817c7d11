import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { build, createServer } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { Schema } from "wirecol";
import { launch, parquetRows, serve, visit } from "./harness.ts";

const root = "examples/browser";
const SHOP = readFileSync("examples/shop/shop.proto", "utf8");
const ORDERS = readFileSync("examples/shop/orders.bin");
const NOTE = 'syntax = "proto3"; message Note { string text = 1; }';

let browser: Browser;
let site: Awaited<ReturnType<typeof serve>>;
let page: Page;
let problems: string[];

beforeAll(async () => {
  browser = await launch();
  site = await serve();
  await build({ root, logLevel: "warn", build: { outDir: site.folder, emptyOutDir: true } });
});
afterAll(async () => {
  await browser?.close();
  site?.close();
});
beforeEach(async () => {
  ({ page, problems } = await visit(browser, site.url));
});
afterEach(async () => {
  await page.close();
  expect(problems).toEqual([]);
});

const settled = () => page.locator("body[aria-busy=false]").waitFor();
const headings = () => page.locator("th").evaluateAll((all) => all.map((th) => th.firstChild?.textContent));
const column = (index: number) => page.locator(`td:nth-child(${index + 1})`).allTextContents();
const text = (selector: string) => page.locator(selector).innerText();

async function click(selector: string) {
  await page.click(selector);
  await settled();
}

async function drop(files: Record<string, string | Uint8Array>, target = "main") {
  const contents = Object.entries(files).map(
    ([name, content]) => [name, new Uint8Array(Buffer.from(content))] as const,
  );
  const dataTransfer = await page.evaluateHandle((contents) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of contents) transfer.items.add(new File([bytes], name));
    return transfer;
  }, contents);
  await page.dispatchEvent(target, "drop", { dataTransfer });
  await settled();
}

async function download() {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return { name: file.suggestedFilename(), rows: parquetRows(readFileSync(await file.path())) };
}

test("the shop example gives a table, a plot and Parquet of the chosen rows and fields", async () => {
  await click("#shop");
  expect(await text("#summary")).toBe("5 rows · delimited framing");
  expect(await column(2)).toEqual(["DE", "JP", "null", "DE", "BR"]);
  expect(await column(6)).toEqual(["SHIPPED", "PAID", "PAID", "REFUNDED", "STATUS_UNSPECIFIED"]);

  await page.selectOption("#rows", "items");
  await click("#fields [value=price]");
  expect(await headings()).toEqual(["sku", "quantity"]);
  const bins = await page.locator(".bins div").evaluateAll((all) => all.map(({ title }) => title));
  expect(bins).toEqual([3, 2, 0, 1, 0, 0, 0, 0, 0, 1].map((count, bin) => `From ${bin + 1}: ${count}`));

  const { name, rows } = await download();
  expect(name).toBe("orders.parquet");
  expect(rows.map(({ sku, quantity }) => `${quantity} ${sku}`).join()).toBe(
    "2 tea,1 mug,1 kettle,10 tea,2 mug,4 filter,1 tea",
  );
});

test("the plot leaves out nulls", async () => {
  await click("#shop");
  await page.selectOption("#plotted", "user.id");
  expect(await page.locator(".axis span").allTextContents()).toEqual(["7", "4 values, 2 in the tallest bar", "31"]);
});

test("the table shows the first rows, and the download has all", async () => {
  await click("#many");
  expect(await text("#summary")).toBe("20,000 rows · delimited framing");
  expect(await column(0)).toHaveLength(100);
  if (process.env.WIRECOL_SCREENSHOT) await page.screenshot({ path: process.env.WIRECOL_SCREENSHOT });
  expect((await download()).rows).toHaveLength(20_000);
});

test("dropped .proto files find each other", async () => {
  await drop({
    "note.proto": NOTE,
    "board.proto": 'syntax = "proto3"; import "acme/v1/note.proto"; message Board { Note note = 1; }',
    "board.pb": Uint8Array.of(0x0a, 4, 0x0a, 2, 0x68, 0x69),
  });
  expect(await headings()).toEqual(["note.text"]);
  expect(await column(0)).toEqual(["hi"]);
});

test("a descriptor set of any name goes in its box, and data may be chosen and compressed", async () => {
  await drop({ "shop.pb": Schema.fromProto(SHOP).toDescriptorSet() }, "#schema-slot");
  await page.setInputFiles("#data-file", { name: "orders.gz", mimeType: "application/gzip", buffer: gzipSync(ORDERS) });
  await settled();
  expect(await column(0)).toEqual(["1001", "1002", "1003", "1004", "1005"]);
});

test("an error says what is wrong and where, and goes once that is mended", async () => {
  await drop({ "shop.proto": 'syntax = "proto3"; message Order {\n  int64 id = ;\n}', "orders.bin": ORDERS });
  expect(await text("#error")).toMatch(/^shop\.proto:2:14: /);
  await drop({ "shop.proto": SHOP, "cut.bin": ORDERS.subarray(0, -3) });
  expect(await text("#error")).toMatch(/^cut\.bin, record 4, /);
  expect(await page.isVisible("#result")).toBe(false);
  await drop({ "orders.bin": ORDERS });
  expect(await page.isVisible("#error")).toBe(false);
  expect(await column(0)).toHaveLength(5);
});

test("markup in values, names and errors stays text", async () => {
  const markup = "<i>leaning</i>";
  await drop({ "note.proto": NOTE, "<i>.pb": Uint8Array.of(0x0a, markup.length, ...Buffer.from(markup)) });
  expect(await column(0)).toEqual([markup]);
  expect(await text("#data-name")).toBe("<i>.pb");
  await drop({ "<i>.proto": "nonsense" });
  expect(await text("#error")).toContain("<i>.proto:1:1");
  expect(await page.locator("i").count()).toBe(0);
});

test("it works under the development server, as `npm run example` starts it", async () => {
  const server = await createServer({
    root,
    logLevel: "warn",
    optimizeDeps: { force: true },
    server: { host: "127.0.0.1", port: 0 },
  });
  try {
    await server.listen();
    await page.goto(server.resolvedUrls?.local[0] ?? "");
    await click("#shop");
    expect((await download()).rows).toHaveLength(5);
    await page.goto("about:blank");
  } finally {
    await server.close();
  }
});
