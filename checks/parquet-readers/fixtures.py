"""Writes the small tables of the tests, and what each must read as. Run it with the Python of run.sh."""

import json
import tempfile
from datetime import date, timedelta
from pathlib import Path

import pyarrow as pa
from carried import WRITERS, read
from typed_table import DAY_MILLIS, PER_SECOND, make_table

TARGET = Path(__file__).parent / "../../test/tables/typed-files.json.br"
NAMES = [
    *(f"pyarrow-{name}.parquet" for name in ("none", "gzip", "brotli", "lz4", "v2", "int96")),
    *("duckdb-v1.parquet", "duckdb-v2.parquet", "polars.parquet", "polars.arrow"),
    *("pyarrow.arrows", "pyarrow-lz4.arrow", "pyarrow-zstd.arrow", "pyarrow-deltas.arrow", "pyarrow-replaced.arrows"),
]
ERA_DAYS = 146_097


def date_text(days: int) -> str:
    eras, rest = divmod(days, ERA_DAYS)
    day = date(1970, 1, 1) + timedelta(rest)
    year = day.year + 400 * eras
    return (f"{year:04}" if 0 <= year <= 9999 else f"{year:+07}") + f"-{day:%m-%d}"


def time_cell(kind: pa.DataType, count: int) -> object:
    per_second = PER_SECOND[kind.unit]
    sign = -1 if pa.types.is_duration(kind) and count < 0 else 1
    seconds, rest = divmod(sign * count, per_second)
    if not pa.types.is_time(kind):
        return {"seconds": str(sign * seconds), "nanos": str(sign * rest * 10**9 // per_second)}
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{clock}.{str(per_second + rest)[1:]}".rstrip(".")


def cell(scalar: pa.Scalar) -> object:
    """Numbers are given as text, bytes as hex and maps as lists of entries."""
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind):
        return cell(scalar.value)
    if pa.types.is_struct(kind):
        return {name: cell(member) for name, member in scalar.items()}
    if pa.types.is_nested(kind):
        return [cell(element) for element in scalar.values]
    if pa.types.is_date(kind):
        return date_text(scalar.value // (DAY_MILLIS if kind == pa.date64() else 1))
    if pa.types.is_temporal(kind):
        return time_cell(kind, scalar.value)
    value = scalar.as_py()
    if pa.types.is_decimal(kind):
        return f"{value:f}"
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("inf", "Infinity").replace("e-0", "e-")
    return value.hex() if isinstance(value, bytes) else value if isinstance(value, bool) else str(value)


def main() -> None:
    table, files = make_table(18), {}
    with tempfile.TemporaryDirectory() as folder:
        for name in NAMES:
            path = Path(folder, name)
            WRITERS[name](table, str(path))
            given = read(path)
            columns = {column: [cell(scalar) for scalar in given[column]] for column in given.column_names}
            files[name] = {"columns": columns, "hex": path.read_bytes().hex()}
    TARGET.write_bytes(pa.Codec("brotli", 11).compress(json.dumps(files).encode(), asbytes=True))


if __name__ == "__main__":
    main()
