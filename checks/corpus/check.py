"""Converts every binary file of a corpus to Arrow and to Parquet, and compares all values with those upb parses.

The folder holds a manifest.json: a list of {file, schema, messageType, framing, compression, records}.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from compare import compare_batch
from google.protobuf.internal import api_implementation
from google.protobuf.message import Message
from mapping import Mismatch, check_fields, expect, is_map
from records import message_class, read_records, to_delimited

COMMAND = Path(__file__).resolve().parents[2] / "dist" / "cli" / "main.js"
MAX_MEMORY_MB = 1000
# A child's peak memory starts from its parent's, so a small process stands between this one and the command.
MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


def convert(arguments: list[str | Path]) -> str:
    """Runs the command, and says what it cost."""
    start = time.perf_counter()
    command: list[str | Path] = [sys.executable, "-c", MEASURE, "node", COMMAND, "convert", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    expect(run.returncode == 0, "convert", run.stderr.strip())
    peak = int(run.stdout) / 1e6
    expect(peak < MAX_MEMORY_MB, "convert", f"took {peak:.0f} MB of memory")
    return f"{time.perf_counter() - start:5.1f} s {peak:4.0f} MB"


def read_batches(output: Path) -> Iterator[pa.RecordBatch]:
    if output.suffix == ".arrow":
        reader = pa.ipc.open_file(pa.memory_map(str(output)))
        yield from map(reader.get_batch, range(reader.num_record_batches))
        return
    file = pq.ParquetFile(output)
    for group in range(file.num_row_groups):
        yield from file.read_row_group(group, use_threads=False).to_batches()


def verify(output: Path, kind: type[Message], records: list[bytes]) -> None:
    done = 0
    for batch in read_batches(output):
        batch.validate(full=True)
        messages = [kind.FromString(record) for record in records[done : done + batch.num_rows]]
        if done == 0:
            check_fields(batch.schema, (kind.DESCRIPTOR,), "")
        compare_batch(batch, messages)
        if done == 0:
            control(batch, messages)
        done += batch.num_rows
    expect(done == len(records), "", f"{done} rows for {len(records)} records")


def control(batch: pa.RecordBatch, messages: list[Message]) -> None:
    """Shows that the comparison can fail: it must notice one changed value, as deep down as there is one."""
    expect(any(change_a_value(message) for message in reversed(messages)), "control", "no value to change")
    try:
        compare_batch(batch, messages)
    except Mismatch:
        return
    raise Mismatch("control: a changed value went unnoticed")


def change_a_value(message: Message) -> bool:
    fields = message.ListFields()
    for field, value in fields:
        children = list(value.values()) if is_map(field) else value if field.is_repeated else [value]
        if any(isinstance(child, Message) and change_a_value(child) for child in reversed(children)):
            return True
    for field, value in fields:
        if field.message_type is None and field.enum_type is None and not field.is_extension:
            if field.is_repeated:
                value[-1] = another(value[-1])
            else:
                setattr(message, field.name, another(value))
            return True
    return False


def another(value: Any) -> Any:
    if isinstance(value, str):
        return value + "?"
    return value + b"?" if isinstance(value, bytes) else type(value)(not value)


def check_file(corpus: Path, entry: dict[str, Any], scratch: Path) -> bool:
    source, schema, framing = corpus / entry["file"], corpus / entry["schema"], entry["framing"]
    records = read_records(source, framing, entry["compression"])
    expect(len(records) == entry["records"], entry["file"], "not as many records as the manifest says")
    kind = message_class(schema, entry["messageType"])
    if framing.startswith("field:"):
        source, framing = scratch / "records.bin", "delimited"
        source.write_bytes(to_delimited(records))
    passed = True
    for output in (scratch / "out.arrow", scratch / "out.parquet"):
        label = f"{entry['file']:48} {output.suffix[1:]:8}"
        try:
            cost = convert([source, "-s", schema, "-m", entry["messageType"], "--framing", framing, "-o", output])
            verify(output, kind, records)
            print(f"ok   {label}{cost}, file {output.stat().st_size / 1e6:.1f} MB", flush=True)
        except (Mismatch, pa.ArrowException, OSError) as error:
            print(f"FAIL {label}{error}", flush=True)
            passed = False
        output.unlink(missing_ok=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", default="", help="check just the files with this in their names")
    arguments = parser.parse_args()
    if api_implementation.Type() != "upb":
        parser.error("this Python's protobuf does not run on upb")
    manifest = json.loads((arguments.corpus / "manifest.json").read_text(encoding="utf-8"))
    entries = [entry for entry in manifest if entry["framing"] != "text" and arguments.only in entry["file"]]
    if not entries:
        parser.error("no file to check")
    with tempfile.TemporaryDirectory() as scratch:
        passed = sum(check_file(arguments.corpus, entry, Path(scratch)) for entry in entries)
    print(f"{passed} of {len(entries)} files agree with upb.")
    return 0 if passed == len(entries) else 1


if __name__ == "__main__":
    sys.exit(main())
