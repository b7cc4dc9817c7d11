"""Compares Arrow columns with upb's messages, a column at a time.

Each function takes an array, the rows of it to look at, and upb's value for each of those rows. Nothing is done per
row for a field that no message has, which is what makes a schema of thousands of columns affordable.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import Message
from mapping import columns_of, expect, is_map, leaf_pairs
from numpy.typing import NDArray

Rows = NDArray[np.int64]


def compare_batch(batch: pa.RecordBatch, messages: Sequence[Message]) -> None:
    expect(batch.num_rows == len(messages), "", "more rows than records")
    _compare_messages(batch.to_struct_array(), np.arange(batch.num_rows), messages, "")


def _compare_messages(array: pa.StructArray, rows: Rows, messages: Sequence[Message], path: str) -> None:
    if not messages:
        return
    found: defaultdict[Field, dict[int, Any]] = defaultdict(dict)
    for index, message in enumerate(messages):
        for field, value in message.ListFields():
            found[field][index] = value
    fields = columns_of(messages[0].DESCRIPTOR)
    for index, column in enumerate(array.type):
        field = fields[column.name]
        _compare_field(array.field(index), rows, field, found[field], f"{path}.{column.name}".lstrip("."))


def _compare_field(array: pa.Array, rows: Rows, field: Field, found: dict[int, Any], path: str) -> None:
    """`found` holds the field's values by their place in `rows`."""
    if not field.is_repeated and not field.has_presence:
        _compare_values(array, rows, field, [found.get(i, field.default_value) for i in range(len(rows))], path)
        return
    if not found and field.has_presence and array.null_count == len(array):
        return
    present, values = rows[list(found)], list(found.values())
    valid = _valid(array, rows)
    if not field.is_repeated:
        expect(np.array_equal(rows[valid], present), path, "null in the wrong rows")
        _compare_values(array, present, field, values, path)
        return
    expect(bool(valid.all()), path, "a null list")
    offsets = array.offsets.to_numpy().astype(np.int64)
    lengths = np.zeros(len(rows), np.int64)
    lengths[list(found)] = [len(value) for value in values]
    expect(np.array_equal(offsets[rows + 1] - offsets[rows], lengths), path, "a list of the wrong length")
    if not found:
        return
    elements = np.concatenate([np.arange(offsets[row], offsets[row + 1]) for row in present])
    if is_map(field):
        _compare_entries(array.values, elements, field, values, path)
    else:
        _compare_values(array.values, elements, field, [element for value in values for element in value], path)


def _compare_entries(entries: pa.StructArray, rows: Rows, field: Field, maps: list[Any], path: str) -> None:
    """upb's maps have no order, so their values are put in the order of the column's keys."""
    keys = iter(entries.field(0).take(rows).to_pylist())
    values = []
    for each in maps:
        own = [next(keys) for _ in range(len(each))]
        expect(sorted(own) == sorted(each), path, f"the keys {own} are not {list(each)}")
        values += [each[key] for key in own]
    _compare_values(entries.field(1), rows, field.message_type.fields_by_name["value"], values, f"{path}.value")


def _compare_values(array: pa.Array, rows: Rows, field: Field, values: list[Any], path: str) -> None:
    expect(bool(_valid(array, rows).all()), path, "a null in place of a value")
    if pa.types.is_struct(array.type):
        _compare_messages(array, rows, values, path)
        return
    for cell, value in zip(*leaf_pairs(array.take(rows), field, values), strict=True):
        if cell != value:
            expect(False, path, f"{cell!r:.200} where upb has {value!r:.200}")


def _valid(array: pa.Array, rows: Rows) -> NDArray[np.bool_]:
    return array.is_valid().to_numpy(zero_copy_only=False)[rows]
