"""Each Parquet reader behind one interface: a column as plain values, and the rows that pass a filter."""

import datetime
import operator
from typing import Any

import duckdb
import fastparquet
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

TIMES = ("time", "clock")

OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Reader:
    name: str
    # Whether NaN equals itself and is above every number, as in SQL, or is unordered, as in IEEE 754.
    orders_nan = False
    # Columns of a kind that the reader cannot read, whoever wrote the file.
    cannot_read: frozenset[str] = frozenset()

    def __init__(self, path: str) -> None:
        self.path = path

    def column(self, name: str) -> list[Any]:
        raise NotImplementedError

    def expected(self, name: str, value: Any) -> Any:
        """What the reader's own types can hold of a value."""
        return value

    def matching_rows(self, name: str, op: str, value: Any) -> list[int]:
        """`op` is one of OPERATORS, or "null"."""
        raise NotImplementedError


class PyArrow(Reader):
    name = "pyarrow"

    def column(self, name: str) -> list[Any]:
        column = pq.read_table(self.path, columns=[name])[name]
        column.validate(full=True)
        if pa.types.is_temporal(column.type):
            column = column.cast(pa.int64())
        return column.to_pylist(maps_as_pydicts="strict")

    def matching_rows(self, name: str, op: str, value: Any) -> list[int]:
        dataset = ds.dataset(self.path)
        field = ds.field(name)
        condition = (
            field.is_null() if op == "null" else OPERATORS[op](field, pa.scalar(value, dataset.schema.field(name).type))
        )
        return dataset.to_table(columns=["row"], filter=condition)["row"].to_pylist()


class DuckDB(Reader):
    name = "DuckDB"
    orders_nan = True

    def __init__(self, path: str) -> None:
        self.db = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.db.read_parquet(path).create_view("t")

    def expected(self, name: str, value: Any) -> Any:
        """Its TIMESTAMPTZ has microseconds, and it rounds toward zero."""
        if name != "time" or value is None:
            return value
        return value // 1000 * 1000 if value >= 0 else -(-value // 1000 * 1000)

    def column(self, name: str) -> list[Any]:
        selected = f"epoch_ns({name})" if name in TIMES else f'"{name}"'
        return [value for (value,) in self.db.sql(f"SELECT {selected} FROM t").fetchall()]

    def matching_rows(self, name: str, op: str, value: Any) -> list[int]:
        if name == "time" and op != "null":
            value = str(datetime.datetime.fromtimestamp(value // 10**9, datetime.UTC))
        condition, parameters = ("IS NULL", []) if op == "null" else (f"{op} ?", [value])
        return [
            row for (row,) in self.db.execute(f'SELECT "row" FROM t WHERE "{name}" {condition}', parameters).fetchall()
        ]


class Polars(Reader):
    name = "polars"
    orders_nan = True

    def column(self, name: str) -> list[Any]:
        column = pl.read_parquet(self.path, columns=[name])[name]
        values = (column.to_physical() if column.dtype.is_temporal() else column).to_list()
        # polars has no map type.
        return (
            [{entry["key"]: entry["value"] for entry in entries} for entries in values] if name == "counts" else values
        )

    def matching_rows(self, name: str, op: str, value: Any) -> list[int]:
        table = pl.scan_parquet(self.path)
        field = pl.col(name)
        condition = (
            field.is_null() if op == "null" else OPERATORS[op](field, pl.lit(value, table.collect_schema()[name]))
        )
        return table.filter(condition).select("row").collect()["row"].to_list()


class FastParquet(Reader):
    name = "fastparquet"
    # It gives None for a list of structs.
    cannot_read = frozenset({"inners"})

    def column(self, name: str) -> list[Any]:
        file = fastparquet.ParquetFile(self.path)
        if name == "inner":
            frame = file.to_pandas(["inner.id", "inner.state"])
            return [
                None if pd.isna(id) else {"id": int(id), "state": state} for id, state in frame.itertuples(index=False)
            ]
        return self.plain(file.to_pandas([name])[name])

    def matching_rows(self, name: str, op: str, value: Any) -> list[int]:
        """Its filters only skip row groups, so the rows that are left are compared here."""
        literal = np.datetime64(value, "ns") if name == "time" else value
        filters = [] if op == "null" else [(name, op, literal)]
        frame = fastparquet.ParquetFile(self.path).to_pandas(["row", name], filters=filters)
        pairs = zip(frame["row"].tolist(), self.plain(frame[name]), strict=True)
        if op == "null":
            return [row for row, cell in pairs if cell is None]
        return [row for row, cell in pairs if cell is not None and OPERATORS[op](cell, value)]

    @staticmethod
    def plain(series: pd.Series) -> list[Any]:
        if series.name in TIMES:
            return [None if cell is pd.NaT else cell.value for cell in series]
        # pandas has only NaN for a missing float.
        if series.name == "sparse":
            return [None if pd.isna(cell) else cell for cell in series.tolist()]
        if series.name in ("numbers", "steps"):
            return [[int(number) for number in cell] for cell in series]
        if series.name == "counts":
            return [{key: int(number) for key, number in cell.items()} for cell in series]
        return [None if cell is pd.NA else cell for cell in series.tolist()]


READERS = [PyArrow, DuckDB, Polars, FastParquet]
