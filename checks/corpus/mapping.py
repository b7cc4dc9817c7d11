"""The type mapping of docs/types.md, written again over upb's descriptors."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import pyarrow as pa
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from google.protobuf.descriptor import FieldDescriptor as Field

NUMBERS = {
    Field.CPPTYPE_BOOL: pa.bool_(),
    Field.CPPTYPE_INT32: pa.int32(),
    Field.CPPTYPE_INT64: pa.int64(),
    Field.CPPTYPE_UINT32: pa.uint32(),
    Field.CPPTYPE_UINT64: pa.uint64(),
    Field.CPPTYPE_FLOAT: pa.float32(),
    Field.CPPTYPE_DOUBLE: pa.float64(),
}
TIMESTAMP = "google.protobuf.Timestamp"
DURATION = "google.protobuf.Duration"


class Mismatch(Exception):
    """The output is not what upb says it should be."""


def expect(holds: bool, path: str, problem: str) -> None:
    if not holds:
        raise Mismatch(f"{path or 'the table'}: {problem}")


@cache
def columns_of(message: Descriptor) -> dict[str, Field]:
    extensions = message.file.pool.FindAllExtensions(message)
    return {field.name: field for field in message.fields} | {f"({field.full_name})": field for field in extensions}


def is_map(field: Field) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def is_json(field: Field) -> bool:
    return field.message_type is not None and field.message_type.file.name == "google/protobuf/struct.proto"


def is_wrapper(field: Field) -> bool:
    return field.message_type is not None and field.message_type.file.name == "google/protobuf/wrappers.proto"


def check_fields(columns: Iterable[pa.Field], way: tuple[Descriptor, ...], path: str) -> None:
    """Checks the names and types of the columns of the last message on the way from the row."""
    fields = columns_of(way[-1])
    columns = list(columns)
    expect(sorted(column.name for column in columns) == sorted(fields), path, "the columns are not the fields")
    for column in columns:
        field, kind, place = fields[column.name], column.type, f"{path}.{column.name}".lstrip(".")
        expect(column.nullable == field.has_presence, place, f"nullable is {column.nullable}")
        if is_map(field):
            expect(pa.types.is_map(kind), place, "not a map")
            key, value = field.message_type.fields
            _check_type(kind.key_type, key, way, place)
            _check_type(kind.item_type, value, way, place)
        elif field.is_repeated:
            expect(pa.types.is_list(kind), place, "not a list")
            _check_type(kind.value_type, field, way, place)
        else:
            _check_type(kind, field, way, place)


def _check_type(kind: pa.DataType, field: Field, way: tuple[Descriptor, ...], path: str) -> None:
    wanted = _leaf_type(field, way)
    expect(pa.types.is_struct(kind) if wanted is None else kind == wanted, path, f"not {wanted or 'a struct'}")
    if wanted is None:
        check_fields(kind, (*way, field.message_type), path)


def _leaf_type(field: Field, way: tuple[Descriptor, ...]) -> pa.DataType | None:
    message = field.message_type
    if message is None:
        return pa.binary() if field.type == Field.TYPE_BYTES else NUMBERS.get(field.cpp_type, pa.string())
    if message.full_name == TIMESTAMP:
        return pa.timestamp("ns", "UTC")
    if message.full_name == DURATION:
        return pa.duration("ns")
    if is_wrapper(field):
        return _leaf_type(message.fields[0], way)
    if is_json(field):
        return pa.string()
    if message in way:
        return pa.binary()
    return None if columns_of(message) else pa.bool_()


def leaf_pairs(array: pa.Array, field: Field, values: list[Any]) -> tuple[list[Any], list[Any]]:
    """The cells of a column that is no struct, list or map, and upb's values, in a form that can be compared."""
    message = field.message_type
    if message is not None and message.full_name in (TIMESTAMP, DURATION):
        return array.cast(pa.int64()).to_pylist(), [time.seconds * 10**9 + time.nanos for time in values]
    if is_wrapper(field):
        return leaf_pairs(array, message.fields[0], [wrapper.value for wrapper in values])
    cells = array.to_pylist()
    if is_json(field):
        return [json.loads(cell) for cell in cells], [json_format.MessageToDict(value) for value in values]
    if message is not None and pa.types.is_binary(array.type):
        return [type(value).FromString(cell) for cell, value in zip(cells, values, strict=True)], values
    if message is not None:
        return cells, [True] * len(values)
    if field.enum_type is not None:
        names = {value.number: value.name for value in reversed(field.enum_type.values)}
        return cells, [names.get(number, str(number)) for number in values]
    if field.type == Field.TYPE_STRING:
        # upb gives bytes for a proto2 string that is not UTF-8.
        return cells, [text if isinstance(text, str) else text.decode(errors="backslashreplace") for text in values]
    if pa.types.is_floating(array.type):
        # As text, NaN equals itself and -0.0 differs from 0.0.
        return [repr(cell) for cell in cells], [repr(value) for value in values]
    return cells, values
