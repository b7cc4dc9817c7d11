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
from records import message_class, read_records

PAGE = Path(__file__).resolve().parents[2] / "docs" / "recipes.md"
MAX_MEMORY_MB = 500

Verify = Callable[[Path, list[Message]], None]


def same_rows(rows_of: Callable[[list[Message]], Iterator[expected.Row]]) -> Verify:
    def verify(output: Path, messages: list[Message]) -> None:
        found, wanted = pq.read_table(output).to_pylist(), list(rows_of(messages))
        expect(len(found) == len(wanted) > 0, "", f"{len(found)} rows where upb has {len(wanted)}")
        for index, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
            if ours != theirs:
                raise Mismatch(f"row {index}: {ours} where upb has {theirs}")

    return verify


def same_packets(output: Path, traces: list[Message]) -> None:
    """The columns are exactly the fields that some packet has, and their values are upb's."""
    packets, done = traces[0].packet, 0
    check_pruned(pq.read_schema(output), packets, "")
    for batch in read_batches(output):
        compare_batch(batch, packets[done : done + batch.num_rows])
        done += batch.num_rows
    expect(done == len(packets), "", f"{done} rows for {len(packets)} packets")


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


RECIPES = [
    Recipe("spans.parquet", "otlp/astronomy-traces", same_rows(expected.spans)),
    Recipe("stops.parquet", "gtfs-realtime-nyct/", same_rows(expected.stops)),
    Recipe("ftrace.parquet", "perfetto/android-(ftrace|startup)", same_rows(expected.ftrace)),
    Recipe("chrome.parquet", "perfetto/chrome", same_packets),
    Recipe("taxi.parquet", "tf-example/taxi", same_rows(expected.features)),
]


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
    command = [sys.executable, "-c", MEASURE, "node", str(COMMAND), *command_for(recipe.output, source, schema)]
    result = subprocess.run(command, capture_output=True, text=True, check=False, cwd=scratch)
    expect(result.returncode == 0, "convert", result.stderr.strip())
    peak = int(result.stdout) / 1e6
    expect(peak < MAX_MEMORY_MB, "convert", f"took {peak:.0f} MB of memory")
    kind = message_class(schema, entry.get("containerType", entry["messageType"]))
    framing = "message" if "containerType" in entry else entry["framing"]
    recipe.verify(output, [kind.FromString(record) for record in read_records(source, framing, entry["compression"])])
    table = pq.read_metadata(output)
    return f"{table.num_rows} rows, {table.num_columns} columns, {peak:.0f} MB of memory"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.resolve()
    manifest = json.loads((corpus / "manifest.json").read_text(encoding="utf-8"))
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
