import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, extname, join } from "node:path";
import { tableFromIPC } from "@uwdata/flechette";
import { readParquet } from "parquet-wasm";
import { type Browser, chromium, type Page } from "playwright-core";

const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export function launch(): Promise<Browser> {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
  );
  const executablePath = process.env.WIRECOL_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Put chromium on the PATH, or set WIRECOL_CHROMIUM to a Chromium or Chrome.");
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  return chromium.launch({
    executablePath,
    args: [...args, "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

/** Opens a page. `problems` gathers its uncaught errors and what it logs as errors, such as breaches of the policy. */
export async function visit(browser: Browser, url: string): Promise<{ page: Page; problems: string[] }> {
  const page = await browser.newPage({ viewport: { width: 1180, height: 660 } });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(url);
  return { page, problems };
}

/** Serves a new, empty folder and some routes on loopback, under the policy. */
export async function serve(routes: Record<string, (response: ServerResponse) => void> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "wirecol-site-"));
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const file = join(folder, pathname === "/" ? "index.html" : pathname);
    response.setHeader("Content-Security-Policy", POLICY);
    response.setHeader("Content-Type", TYPES[extname(file)] ?? "application/octet-stream");
    if (pathname in routes) routes[pathname](response);
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  };
  return { folder, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close };
}

export const ipcRows = (bytes: Uint8Array) => tableFromIPC(bytes, { useBigInt: true }).toArray();
export const parquetRows = (bytes: Uint8Array) => ipcRows(readParquet(bytes).intoIPCStream());
