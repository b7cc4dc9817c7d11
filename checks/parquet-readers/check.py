"""Checks that four readers get from wirecol's Parquet the values that were encoded, with and without filters."""

import base64
import json
import math
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from readers import OPERATORS, READERS, Reader
from rows import GROUP_SIZES, PREFIXES, START, Row, encode, make_groups

HERE = Path(__file__).parent
ENCODINGS = {"PLAIN", "RLE", "RLE_DICTIONARY", "DELTA_BINARY_PACKED"}
DELTA_COLUMNS = {"row", "rising32", "rising64", "jumping", "late", "steps.list.element", "clock"}
CODECS = {"snappy": "SNAPPY", "zstd": "ZSTD", "none": "UNCOMPRESSED"}

# Each column is compared with each of its values, by every operator. None stands for "is null".
FILTERS: dict[str, list[Any]] = {
    "wide": [START + 2**44, START + 2**45 + 2**39],
    "signed64": [-(2**63), 0, 2**63 - 1, None],
    "unsigned32": [50, 2**31, 2**32 - 1],
    "unsigned64": [50, 2**63, 2**64 - 1],
    "double_nan": [1.0, 1.75, 100.0],
    "float_nan": [1.0, 1.75, 100.0],
    "zero": [0.0, -0.0],
    "sparse": [1.5, None],
    "flag": [True, None],
    "text": ["b", "é5", "😀"],
    "long_text": [f"{prefix}{sum(GROUP_SIZES[: group + 1]) - 1}" for group, prefix in enumerate(PREFIXES)],
    "repeats": ["", "group 2", None],
    "state": ["77", "A_LATE_NUMBER", "PAID", "UNKNOWN"],
    "sparse_state": ["NEGATIVE", None],
    "time": [-START, 0, START + 500 * 10**9, None],
    "elapsed": [0, None],
    "absent": [0, None],
    "rising64": [2**63],
    "late": [-26_000, None],
}


def write_file(build: str, folder: Path, groups: list[list[Row]], codec: str) -> str:
    subprocess.run(["protoc", f"-I{HERE}", f"--python_out={folder}", "row.proto"], check=True)
    row_type = runpy.run_path(str(folder / "row_pb2.py"))["Row"]
    records = [[base64.b64encode(encode(row_type, row)).decode() for row in rows] for rows in groups]
    path = str(folder / f"{codec}.parquet")
    subprocess.run(["node", HERE / "write.mjs", build, path, codec], input=json.dumps(records), text=True, check=True)
    return path


def passes(cell: Any, op: str, value: Any, orders_nan: bool) -> bool:
    if op == "null" or cell is None:
        return op == "null" and cell is None
    if orders_nan and isinstance(cell, float) and math.isnan(cell):
        return op in ("!=", ">", ">=")
    return OPERATORS[op](cell, value)


def difference(read: Callable[[], list[Any]], expected: list[Any]) -> str | None:
    """Values are compared as text, in which NaN equals itself and -0.0 differs from 0.0."""
    try:
        actual = read()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    if len(actual) != len(expected):
        return f"{len(actual)} rows, not {len(expected)}"
    if repr(actual) == repr(expected):
        return None
    wrong = [(a, b) for a, b in zip(actual, expected, strict=True) if repr(a) != repr(b)]
    return f"{len(wrong)} wrong values, such as {wrong[0][0]!r} for {wrong[0][1]!r}"


def check_reader(reader: Reader, rows: list[Row], filters: dict[str, list[Any]]) -> Iterator[tuple[str, str | None]]:
    for name in rows[0]:
        if name not in reader.cannot_read:
            yield name, difference(partial(reader.column, name), [reader.expected(name, row[name]) for row in rows])
    for name, values in filters.items():
        for value in values:
            for op in ["null"] if value is None else OPERATORS:
                expected = [row["row"] for row in rows if passes(row[name], op, value, reader.orders_nan)]
                yield f"{name} {op} {value!a:.30}", difference(partial(reader.matching_rows, name, op, value), expected)


def check_footer(path: str, groups: list[list[Row]], codec: str) -> Iterator[tuple[str, str | None]]:
    file = pq.ParquetFile(path)
    yield "row groups", difference(lambda: [file.num_row_groups], [len(groups)])
    yield "duration type", difference(lambda: [file.schema_arrow.field("elapsed").type], [pa.duration("ns")])
    units = file.metadata.metadata.get(b"wirecol.duration_units")
    yield "duration unit", difference(lambda: [units], [b'{"elapsed":"ns"}'])
    for group, rows in enumerate(groups):
        for index in range(file.metadata.num_columns):
            chunk = file.metadata.row_group(group).column(index)
            name = chunk.path_in_schema
            others = set(chunk.encodings) - ENCODINGS
            yield f"encodings of {name} in group {group}", f"has {others}" if others else None
            if group == 0 and name in DELTA_COLUMNS:
                yield f"deltas of {name}", None if "DELTA_BINARY_PACKED" in chunk.encodings else "has none"
            if codec != "snappy" or chunk.compression != "UNCOMPRESSED":
                other = chunk.compression != CODECS[codec]
                yield f"codec of {name} in group {group}", f"is {chunk.compression}" if other else None
            if name in FILTERS:
                yield (
                    f"statistics of {name} in group {group}",
                    statistics_fault(chunk.statistics, [row[name] for row in rows]),
                )


def statistics_fault(statistics: Any, cells: list[Any]) -> str | None:
    values = [cell for cell in cells if cell is not None]
    has_bounds = statistics is not None and statistics.has_min_max
    if not values or any(value != value for value in values):
        return "has bounds" if has_bounds else None
    if not has_bounds:
        return "has no bounds"
    if statistics.null_count != len(cells) - len(values):
        return f"counts {statistics.null_count} nulls"
    is_time = statistics.logical_type.type == "TIMESTAMP"
    low, high = (statistics.min_raw, statistics.max_raw) if is_time else (statistics.min, statistics.max)
    # Parquet asks that a bound of zero take in both zeros.
    wrong_zero = repr(low) == "0.0" or repr(high) == "-0.0"
    return f"has the bounds {low!a} and {high!a}" if wrong_zero or low > min(values) or high < max(values) else None


def report(name: str, results: Iterator[tuple[str, str | None]]) -> bool:
    outcomes = list(results)
    failures = [f"  {subject}: {fault}" for subject, fault in outcomes if fault]
    print(f"{name}: {len(outcomes) - len(failures)} of {len(outcomes)} right", *failures, sep="\n")
    return not failures


def main(build: str) -> int:
    groups = make_groups()
    rows = [row for group in groups for row in group]
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        for codec in CODECS:
            path = write_file(build, Path(folder), groups, codec)
            verdicts.append(report(f"footer, {codec}", check_footer(path, groups, codec)))
            # Filters go by statistics, which are the same with every codec.
            filters = FILTERS if codec == "snappy" else {}
            verdicts += [report(f"{each.name}, {codec}", check_reader(each(path), rows, filters)) for each in READERS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
