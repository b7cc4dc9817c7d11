"""Puts the command's Arrow columns in types that Spark has, keeping every value."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import ArrayType, DataType, DecimalType, LongType, MapType, StructField, StructType

from .command import WirecolError

_UNSIGNED: dict[pa.DataType, DataType] = {pa.uint32(): LongType(), pa.uint64(): DecimalType(20, 0)}

_KEEP_TIMES = 'Set the option timestamps to "struct" to keep seconds and nanos'


def spark_struct(fields: pa.Schema | pa.StructType) -> StructType:
    """All is nullable, as in Spark's own file sources."""
    return StructType([StructField(field.name, _spark_type(field.type)) for field in fields])


def _spark_type(arrow: pa.DataType) -> DataType:
    if pa.types.is_struct(arrow):
        return spark_struct(arrow)
    if pa.types.is_map(arrow):
        return MapType(_spark_type(arrow.key_type), _spark_type(arrow.item_type))
    if pa.types.is_list(arrow):
        return ArrayType(_spark_type(arrow.value_type))
    return _UNSIGNED[arrow] if arrow in _UNSIGNED else from_arrow_type(arrow)


def for_spark(batch: pa.RecordBatch, target: pa.StructType, rounds: bool) -> pa.StructArray:
    """The columns that `target` names, in its types. `batch` must be as it was read, not a slice."""
    columns = [_convert(batch.column(field.name), field.type, field.name, rounds) for field in target]
    return pa.Array.from_buffers(target, batch.num_rows, [None], children=columns)


def _convert(array: pa.Array, target: pa.DataType, path: str, rounds: bool) -> pa.Array:
    if pa.types.is_struct(target):
        children = [
            _convert(array.field(i), field.type, f"{path}.{field.name}", rounds) for i, field in enumerate(target)
        ]
    elif pa.types.is_nested(target):
        children = [_convert(array.values, target.field(0).type, path, rounds)]
    elif pa.types.is_struct(array.type):
        return _microseconds(array, path, rounds).cast(target)
    else:
        return array.cast(target)
    return pa.Array.from_buffers(target, len(array), array.buffers()[: target.num_buffers], children=children)


def _microseconds(times: pa.StructArray, path: str, rounds: bool) -> pa.Array:
    seconds, nanos = times.flatten()
    micros = pc.divide(nanos, 1000)
    if rounds:
        # Division rounds towards zero, and a duration's nanos may be negative.
        micros = pc.subtract(micros, pc.greater(pc.multiply(micros, 1000), nanos).cast(pa.int64()))
    elif pc.any(pc.not_equal(pc.multiply(micros, 1000), nanos)).as_py():
        raise WirecolError(
            f'A time in {path} has nanoseconds, and Spark holds microseconds. {_KEEP_TIMES}, or to "us" to round down.'
        )
    try:
        return pc.add_checked(pc.multiply_checked(seconds, 1_000_000), micros)
    except pa.ArrowInvalid:
        raise WirecolError(f"A time in {path} is out of Spark's range. {_KEEP_TIMES}.") from None
