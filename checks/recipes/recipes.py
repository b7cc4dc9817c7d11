"""Runs the commands of docs/recipes.md, as written there, on a corpus, and compares their tables with upb's."""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import expected
import pyarrow as pa
import pyarrow.parquet as pq
from check import COMMAND, MEASURE, read_batches
from compare import compare_batch
from google.protobuf.message import Message
from mapping import Mismatch, columns_of, expect
from pyarrow import csv
from records import message_class, read_records

PAGE = Path(__file__).resolve().parents[2] / "docs" / "recipes.md"
#: So that a filter that keeps nothing cannot pass.
MIN_ROWS = 20

#: Checks an output against upb's messages, and gives its number of rows.
Verify = Callable[[Path, list[Message]], int]


def same_rows(rows_of: Callable[[list[Message]], Iterator[expected.Row]], times: Iterable[str] = ()) -> Verify:
    """`times` names the columns that must be timestamps or durations."""

    def verify(output: Path, messages: list[Message]) -> int:
        wanted = list(rows_of(messages))
        found = read_csv(output, wanted) if output.suffix == ".csv" else read_parquet(output, times)
        expect(len(found) == len(wanted), "", f"{len(found)} rows where upb has {len(wanted)}")
        for index, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
            if list(ours.items()) != list(theirs.items()):
                raise Mismatch(f"row {index}: {ours} where upb has {theirs}")
        return len(found)

    return verify


def read_parquet(file: Path, times: Iterable[str]) -> list[expected.Row]:
    table = pq.read_table(file)
    for name in times:
        kind = table[name].type
        expect(kind in (pa.timestamp("ns", "UTC"), pa.duration("ns")), name, f"has the type {kind}")
        table = table.set_column(table.column_names.index(name), name, table[name].cast(pa.int64()))
    return table.to_pylist(maps_as_pydicts="strict")


def read_csv(file: Path, like: list[expected.Row]) -> list[expected.Row]:
    """Each column is read as the type that it has in `like`, where floats have 32 bits."""
    kinds = {int: pa.int64(), float: pa.float32(), str: pa.string()}
    types = {name: kinds[type(value)] for row in like for name, value in row.items() if value is not None}
    options = csv.ConvertOptions(
        column_types=types, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
    )
    return csv.read_csv(file, convert_options=options).to_pylist()


def same_packets(output: Path, traces: list[Message]) -> int:
    """The columns are exactly the fields that some packet has, and their values are upb's."""
    packets, done = traces[0].packet, 0
    check_pruned(pq.read_schema(output), packets, "")
    for batch in read_batches(output):
        compare_batch(batch, packets[done : done + batch.num_rows])
        done += batch.num_rows
    expect(done == len(packets), "", f"{done} rows for {len(packets)} packets")
    return done


def check_pruned(columns: Iterable[pa.Field], messages: Iterable[Message], path: str) -> None:
    found: dict[Any, list[Any]] = {}
    for message in messages:
        for field, value in message.ListFields():
            found.setdefault(field, []).extend(value if field.is_repeated else [value])
    names = {
        name: field for field in found for name, each in columns_of(field.containing_type).items() if each is field
    }
    types = {each.name: each.type.value_type if pa.types.is_list(each.type) else each.type for each in columns}
    expect(types.keys() == names.keys(), path, f"columns and fields differ in {types.keys() ^ names.keys()}")
    for name, kind in types.items():
        if names[name].message_type is not None and not pa.types.is_binary(kind):
            check_pruned(kind if pa.types.is_struct(kind) else [], found[names[name]], f"{path}.{name}".lstrip("."))


@dataclass(frozen=True)
class Recipe:
    #: The output that its command names.
    output: str
    #: Matches the corpus files that it runs on.
    files: str
    verify: Verify
    max_memory_mb: int = 300


RECIPES = [
    Recipe("errors.parquet", "otlp/astronomy-traces", same_rows(expected.error_spans, ["start", "duration"])),
    Recipe("logs.parquet", "otlp/logs", same_rows(expected.logs, ["time"])),
    Recipe("points.parquet", "otlp/host-metrics", same_rows(expected.points, ["time"])),
    Recipe("arrivals.parquet", "gtfs-realtime-nyct/(a-|delay)", same_rows(expected.arrivals, ["arrival", "feed_time"])),
    Recipe("switches.parquet", "perfetto/android-ftrace", same_rows(expected.switches)),
    Recipe("chrome.parquet", "perfetto/chrome", same_packets, max_memory_mb=500),
    Recipe("scalars.parquet", "tensorboard/", same_rows(expected.scalars, ["time"])),
    Recipe("taxi.csv", "tf-example/taxi", same_rows(expected.features)),
]

#: The corpus has scalars only as TensorFlow 1 wrote them.
TENSORFLOW_2 = {
    "file": "tensorboard/, written by TensorFlow 2",
    "writer": Path(__file__).with_name("summaries.py"),
    "schema": "tensorboard/schema.binpb",
    "messageType": "tensorflow.Event",
    "framing": "tfrecord",
    "compression": "none",
}


def command_for(output: str, source: Path, schema: Path) -> list[str]:
    """The arguments of the page's command, with these files in place of those it names."""
    lines = PAGE.read_text(encoding="utf-8").replace("\\\n", " ").splitlines()
    (words,) = [shlex.split(line) for line in lines if line.startswith("wirecol convert") and f"-o {output}" in line]
    words[2] = str(source)
    if "-s" in words:
        words[words.index("-s") + 1] = str(schema)
    return words[1:]


def run(recipe: Recipe, corpus: Path, entry: dict[str, Any], scratch: Path) -> str:
    source, schema, output = corpus / entry["file"], corpus / entry["schema"], scratch / recipe.output
    if "writer" in entry:
        source = scratch / "input"
        subprocess.run([sys.executable, entry["writer"], source], capture_output=True, check=True)
    command = [sys.executable, "-c", MEASURE, "node", str(COMMAND), *command_for(recipe.output, source, schema)]
    result = subprocess.run(command, capture_output=True, text=True, check=False, cwd=scratch)
    expect(result.returncode == 0, "convert", result.stderr.strip())
    peak = int(result.stdout) / 1e6
    expect(peak < recipe.max_memory_mb, "convert", f"took {peak:.0f} MB of memory")
    kind = message_class(schema, entry.get("containerType", entry["messageType"]))
    framing = "message" if "containerType" in entry else entry["framing"]
    records = read_records(source, framing, entry["compression"])
    rows = recipe.verify(output, [kind.FromString(record) for record in records])
    expect(rows >= MIN_ROWS, "", f"only {rows} rows")
    return f"{rows} rows, {peak:.0f} MB of memory"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.resolve()
    manifest = json.loads((corpus / "manifest.json").read_text(encoding="utf-8")) + [TENSORFLOW_2]
    failures = 0
    for recipe in RECIPES:
        entries = [entry for entry in manifest if re.match(recipe.files, entry["file"])]
        if not entries:
            parser.error(f"the corpus has no file like {recipe.files}")
        for entry in entries:
            with tempfile.TemporaryDirectory() as scratch:
                try:
                    print(f"ok   {entry['file']:44}{run(recipe, corpus, entry, Path(scratch))}", flush=True)
                except Mismatch as error:
                    print(f"FAIL {entry['file']:44}{error}", flush=True)
                    failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
