"""Checks that `convert --column` gives back the other columns of tables by pyarrow, DuckDB and polars unchanged."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from check import report
from typed_table import PROTO, make_table

ROWS = 6000
OUTPUTS = ["out.parquet", "out.arrow", "out.arrows"]
ENCODINGS = {
    "bool": "RLE",
    "int32": "DELTA_BINARY_PACKED",
    "int64": "DELTA_BINARY_PACKED",
    "uint64": "BYTE_STREAM_SPLIT",
    "float32": "BYTE_STREAM_SPLIT",
    "decimal38": "DELTA_BYTE_ARRAY",
    "string": "DELTA_BYTE_ARRAY",
    "payload": "DELTA_LENGTH_BYTE_ARRAY",
}
DUCKDB_QUERY = """
    select payload, bool, int8, uint16, uint64, float64, decimal10, decimal38, string, binary_view, uuid, list, structs,
      large_list, map, json, time_us, zoned, 'b'::enum('a', 'b') as enum,
      'infinity'::date as endless, '24:00:00'::time as midnight
    from source
"""
# polars has no such types, or cannot hold all their values.
NOT_IN_POLARS = ["decimal76", "date64", "timestamp_s", "duration_s", "uuid", "json"]

Writer = Callable[[pa.Table, str], None]


def write_ipc(table: pa.Table, path: str, **options: object) -> None:
    create = pa.ipc.new_stream if path.endswith(".arrows") else pa.ipc.new_file
    with create(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=1001)


def write_layouts(table: pa.Table, path: str, deltas: bool) -> None:
    """Layouts that only Arrow has, and a dictionary that differs in each record batch."""
    batches = []
    size = len(table) // 3
    for part, batch in enumerate(table.to_batches(size)):
        names = pa.array([f"name {number}" for number in (range(part + 2) if deltas else (part, 9))])
        indexes = pa.array([None if row % 7 == 0 else row % len(names) for row in range(size)], pa.int8())
        columns = {
            "payload": batch["payload"].cast(pa.large_binary()),
            "changing": pa.DictionaryArray.from_arrays(indexes, names),
            "runs": pa.RunEndEncodedArray.from_arrays(pa.array([1, size // 2, size], pa.int16()), ["a", None, "c"]),
            "list_view": pa.array(batch["list"].to_pylist(), pa.list_view(pa.int16())),
        }
        batches.append(pa.record_batch(columns))
    write_ipc(pa.Table.from_batches(batches), path, emit_dictionary_deltas=deltas)


def write_duckdb(table: pa.Table, path: str, options: str) -> None:
    source = table.drop_columns(["float16", "decimal76", "dictionary"])
    duckdb.connect().register("source", source).sql(f"copy ({DUCKDB_QUERY}) to '{path}' ({options})")


def write_int96(table: pa.Table, path: str) -> None:
    pq.write_table(table.select(["payload", "timestamp_ns"]), path, use_deprecated_int96_timestamps=True)


def to_polars(table: pa.Table) -> pl.DataFrame:
    return pl.DataFrame(table.drop_columns(NOT_IN_POLARS))


SMALL_PAGES = {"data_page_size": 500, "write_batch_size": 50, "row_group_size": 2500, "write_page_checksum": True}
WRITERS: dict[str, Writer] = {
    **{
        f"pyarrow-{codec}.parquet": partial(pq.write_table, compression=codec, **SMALL_PAGES)
        for codec in ("none", "snappy", "gzip", "brotli", "lz4", "zstd")
    },
    "pyarrow-v2.parquet": partial(
        pq.write_table, data_page_version="2.0", use_dictionary=False, column_encoding=ENCODINGS, **SMALL_PAGES
    ),
    "pyarrow-bare.parquet": partial(pq.write_table, store_schema=False, store_decimal_as_integer=True),
    "pyarrow-int96.parquet": write_int96,
    "pyarrow.arrows": write_ipc,
    "pyarrow-old.arrows": partial(write_ipc, metadata_version=pa.ipc.MetadataVersion.V4),
    "pyarrow-lz4.arrow": partial(write_ipc, compression="lz4"),
    "pyarrow-zstd.arrow": lambda table, path: write_ipc(table.drop_columns("dictionary"), path, compression="zstd"),
    "pyarrow-deltas.arrow": partial(write_layouts, deltas=True),
    "pyarrow-replaced.arrows": partial(write_layouts, deltas=False),
    "duckdb-v1.parquet": partial(write_duckdb, options="format parquet"),
    "duckdb-v2.parquet": partial(write_duckdb, options="format parquet, parquet_version v2, compression zstd"),
    "polars.parquet": lambda table, path: to_polars(table).write_parquet(path),
    "polars.arrow": lambda table, path: to_polars(table).write_ipc(path, compression="lz4"),
    "polars.arrows": lambda table, path: to_polars(table).write_ipc_stream(path),
}


def read(path: Path) -> pa.Table:
    if path.suffix == ".parquet":
        return pq.ParquetFile(path).read()
    return (pa.ipc.open_stream if path.suffix == ".arrows" else pa.ipc.open_file)(path).read_all()


def expected_type(kind: pa.DataType, output: str) -> pa.DataType:
    """The changes that the manual states."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), pa.string())
    if pa.types.is_run_end_encoded(kind):
        return kind.value_type
    if pa.types.is_list_view(kind):
        return pa.list_(kind.value_type)
    in_parquet = {pa.date64(): pa.date32(), pa.time32("s"): pa.time32("ms"), pa.timestamp("s"): pa.timestamp("ms")}
    return next((to for of, to in in_parquet.items() if of == kind and output.endswith(".parquet")), kind)


def fault_of(given: pa.ChunkedArray, got: pa.ChunkedArray, output: str) -> str | None:
    kind = expected_type(given.type, output)
    if got.type != kind:
        return f"has the type {got.type}, not {kind}"
    if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(given.type) or pa.types.is_nested(given.type):
        return None if got.to_pylist() == given.to_pylist() else "has other values"
    return None if got.equals(given.cast(kind)) else "has other values"


def check_file(build: str, source: Path) -> Iterator[tuple[str, str | None]]:
    given = read(source)
    for output in OUTPUTS:
        path = source.with_name(output)
        command = ["node", f"{build}/dist/cli/main.js", "convert", source, "--column", "payload"]
        run = subprocess.run([*command, "-s", source.with_name("p.proto"), "-o", path], capture_output=True, text=True)
        yield output, run.stderr if run.returncode else None
        if run.returncode:
            continue
        got = read(path)
        yield f"{output}, messages", None if got["number"].to_pylist() == list(range(ROWS)) else "differ"
        for name in given.column_names[1:]:
            yield f"{output}, {name}", fault_of(given[name], got[name], output)
        if source.name.startswith("polars"):
            scan = {".parquet": pl.read_parquet, ".arrow": pl.read_ipc, ".arrows": pl.read_ipc_stream}[path.suffix]
            cells = scan(path)["dictionary"].to_list()
            yield f"{output}, in polars", None if cells == given["dictionary"].to_pylist() else "has other values"
        if source.name.startswith("duckdb") and path.suffix == ".parquet":
            theirs, ours = (
                duckdb.read_parquet(str(each)).select(*given.column_names[1:]).types for each in (source, path)
            )
            yield f"{output}, in DuckDB", None if ours == theirs else f"has the types {ours}"
        path.unlink()


def main(build: str) -> int:
    table = make_table(ROWS)
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "p.proto").write_text(PROTO)
        for name, write in WRITERS.items():
            write(table, f"{folder}/{name}")
            verdicts.append(report(name, check_file(build, Path(folder, name))))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
