import { type Batch, type Column, compile, type Decoder, decodeStream, type Schema } from "wirecol";
import { byId, element, offer, save } from "./dom.ts";
import { hasNumbers, histogram } from "./plot.ts";
import { madeUpOrders, shopOrders, shopProto } from "./samples.ts";
import { innermost, isNumber, isProto, messageNames, paths, readSchema } from "./schema.ts";
import { table } from "./table.ts";

/** The table and the plot stop reading at this size of columns. The download reads the whole file. */
const PREVIEW_BYTES = 2 ** 26;
const FIELDS_AT_FIRST = 7;
const EACH_RECORD = "whole record";

const messageMenu = byId<HTMLSelectElement>("message");
const rowsMenu = byId<HTMLSelectElement>("rows");
const plotMenu = byId<HTMLSelectElement>("plotted");
const filter = byId<HTMLInputElement>("filter");
const download = byId<HTMLButtonElement>("download");

let data: File | undefined;
let schema: Schema | undefined;
let batches: Batch[] = [];
let latest = new AbortController();

/** Runs what the user asked for in place of whatever was running, and shows its result or its error. */
async function update(change: () => unknown = () => {}): Promise<void> {
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  byId("error").hidden = true;
  document.body.ariaBusy = "true";
  try {
    await change();
    if (data && schema) await preview(data, signal);
    else byId("result").hidden = true;
  } catch (error) {
    if (signal.aborted) return;
    byId("result").hidden = true;
    showError(error);
  }
  byId("hint").hidden = Boolean(data && schema);
  document.body.ariaBusy = "false";
}

function showError(error: unknown): void {
  Object.assign(byId("error"), { textContent: (error as Error).message, hidden: false });
}

async function open(dataFiles: readonly File[], schemaFiles: readonly File[]): Promise<void> {
  if (dataFiles.length > 1) throw new Error("Give one data file at a time. A descriptor set goes in the Schema box.");
  if (dataFiles.length === 1) {
    [data] = dataFiles;
    byId("data-name").textContent = data.name;
  }
  if (schemaFiles.length === 0) return;
  schema = undefined;
  byId("selection").hidden = true;
  byId("schema-name").textContent = schemaFiles.map(({ name }) => name).join(", ");
  const read = await readSchema(schemaFiles);
  const names = messageNames(read);
  if (names.length === 0) throw new Error("The schema declares no message.");
  schema = read;
  offer(messageMenu, names);
  byId("selection").hidden = false;
  offerRows();
}

function offerRows(): void {
  const lists = [...paths(compile({ schema, message: messageMenu.value }).fields)].filter(({ isList }) => isList);
  offer(rowsMenu, [EACH_RECORD, ...lists.map(({ path }) => path)]);
  offerFields();
}

function offerFields(): void {
  const leaves = [...paths(decoderOf().fields)].filter(({ isLeaf }) => isLeaf);
  const boxes = leaves.map(({ path }, index) =>
    element("label", {}, [element("input", { type: "checkbox", value: path, checked: index < FIELDS_AT_FIRST }), path]),
  );
  byId("fields").replaceChildren(...boxes);
  filter.value = "";
}

function decoderOf(fields?: string[]): Decoder {
  const rows = rowsMenu.value === EACH_RECORD ? undefined : rowsMenu.value;
  return compile({ schema, message: messageMenu.value, rows, fields });
}

function tickedFields(): string[] {
  const fields = Array.from(byId("fields").querySelectorAll<HTMLInputElement>(":checked"), ({ value }) => value);
  if (fields.length === 0) throw new Error("Tick at least one field.");
  return fields;
}

async function preview(file: File, signal: AbortSignal): Promise<void> {
  const decoder = decoderOf(tickedFields());
  const notes: string[] = [];
  const read: Batch[] = [];
  let bytes = 0;
  for await (const batch of decodeStream(file.stream(), decoder, {
    file: file.name,
    signal,
    batchBytes: 2 ** 20,
    onFraming: (framing) => notes.push(`${framing} framing`),
    onWarning: (warning) => notes.push(warning),
  })) {
    read.push(batch);
    for (const { byteLength } of batch.buffers()) bytes += byteLength;
    if (bytes > PREVIEW_BYTES) break;
  }
  signal.throwIfAborted();
  batches = read;

  const count = batches.reduce((sum, { numRows }) => sum + numRows, 0);
  const rows = `${bytes > PREVIEW_BYTES ? "The first " : ""}${count.toLocaleString("en")} row${count === 1 ? "" : "s"}`;
  byId("summary").textContent = [rows, ...notes].join(" · ");
  byId("table").replaceChildren(table(decoder.fields, batches));

  const numeric = decoder.fields.filter(({ name, type }) => isNumber(innermost(type)) && hasNumbers(columnsOf(name)));
  const names = numeric.map(({ name }) => name);
  offer(plotMenu, names, plotMenu.value, numeric.find(({ type }) => innermost(type).kind.startsWith("float"))?.name);
  byId("chart").hidden = names.length === 0;
  if (names.length > 0) plot();
  byId("result").hidden = false;
}

function columnsOf(name: string): Column[] {
  return batches.map((batch) => batch.column(name));
}

function plot(): void {
  byId("plot").replaceChildren(...histogram(columnsOf(plotMenu.value)));
}

async function saveParquet(file: File): Promise<void> {
  const decoder = decoderOf(tickedFields());
  const { toParquet } = await import("wirecol/parquet");
  const all = decodeStream(file.stream(), decoder, { file: file.name });
  save(`${file.name.replace(/(?<=.)\..*/, "")}.parquet`, await toParquet(all, { fields: decoder.fields }));
}

/** One file dropped on a box goes there. Otherwise a file's name says what it is. */
function drop(event: DragEvent): void {
  event.preventDefault();
  const files = [...(event.dataTransfer?.files ?? [])];
  const slot = files.length === 1 ? (event.target as Element).closest(".slot") : null;
  const isSchema = (file: File): boolean =>
    isProto(file) || (slot ? slot.id === "schema-slot" : /\.(binpb|desc|dsc|protoset)$/.test(file.name));
  const dataFiles = files.filter((file) => !isSchema(file));
  void update(() => open(dataFiles, files.filter(isSchema)));
}

function onChoice(id: string, take: (files: File[]) => Promise<void>): void {
  const input = byId<HTMLInputElement>(id);
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    // So that the same file can be chosen again once it has been edited.
    input.value = "";
    void update(() => take(files));
  };
}

document.ondragover = (event) => event.preventDefault();
document.ondrop = drop;
onChoice("data-file", (files) => open(files, []));
onChoice("schema-files", (files) => open([], files));
byId("shop").onclick = () => update(async () => open([await shopOrders()], [shopProto]));
byId("many").onclick = () => update(() => open([madeUpOrders(20_000)], [shopProto]));
messageMenu.onchange = () => update(offerRows);
rowsMenu.onchange = () => update(offerFields);
byId("fields").onchange = () => update();
plotMenu.onchange = plot;
filter.oninput = () => {
  const wanted = filter.value.toLowerCase();
  for (const label of byId("fields").querySelectorAll("label"))
    label.hidden = !label.textContent.toLowerCase().includes(wanted);
};
download.onclick = async () => {
  download.disabled = true;
  await saveParquet(data as File).catch(showError);
  download.disabled = false;
};
