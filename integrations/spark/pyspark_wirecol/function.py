"""`from_protobuf`: a binary column goes through one run of the command for each partition."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import Column
from pyspark.sql.pandas.functions import arrow_udf
from pyspark.sql.pandas.types import to_arrow_type

from .columns import for_spark
from .command import Path, flags, pipe_batches
from .job import Job, Timestamps, choose, descriptor_set, schema_id_flag, settle

# A long run of nulls is handed back in pieces of this many rows.
_GAP_ROWS = 4096


def from_protobuf(
    data: Column | str,
    message: str,
    schema: Path | Sequence[Path] | bytes,
    *,
    fields: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    mode: Literal["FAILFAST", "PERMISSIVE"] = "FAILFAST",
    confluent: bool = False,
    schema_ids: int | Sequence[int] | Literal["any"] | None = None,
    enums: Literal["name", "number"] = "name",
    timestamps: Timestamps = "exact",
    import_paths: Path | Sequence[Path] = (),
) -> Column:
    """Decodes a binary column to a struct. Null gives null, and so does a bad record in PERMISSIVE mode.

    `schema` is `.proto` files, folders or descriptor sets on the driver, or the bytes of a descriptor set.
    `fields` are paths or expressions, and a record that fails a condition of `where` gives null.
    With `confluent`, each value starts with a Schema Registry header, and the struct gains `_schema_id`.
    `schema_ids` then says which ids are of this type. A value with another id gives null.
    """
    # The command's default is to stop at a second id, and whether it meets one depends on the partition.
    if confluent and schema_ids is None:
        raise ValueError(
            "With confluent=True, say which schema ids are of this type: schema_ids=[7, 8], "
            'or schema_ids="any" if the topic holds no other type.'
        )
    options = [
        "--framing=u32be",
        "--trust-lengths",
        # Otherwise a row's fate would depend on which others share its partition.
        "--allow-unknown",
        f"--on-error={choose('mode', mode, {'FAILFAST': 'fail', 'PERMISSIVE': 'skip'})}",
        f"--message={message}",
        f"--enums={enums}",
        *flags("field", [fields] if isinstance(fields, str) else fields),
        *flags("where", [where] if isinstance(where, str) else where),
        *(["--confluent"] if confluent else []),
        *([] if schema_ids is None else [schema_id_flag(schema_ids)]),
    ]
    descriptors = schema if isinstance(schema, bytes) else descriptor_set(_paths(schema), _paths(import_paths))
    job = settle(options, ["-"], {"schema": descriptors}, timestamps)

    def from_protobuf(arrays: Iterator[pa.Array]) -> Iterator[pa.Array]:
        return decode(job, arrays)

    # PySpark's stubs have no overload for the documented form in which type hints choose the kind of function.
    column: Column = arrow_udf(from_protobuf, job.schema)(data)  # type: ignore[call-overload]
    return column


def decode(job: Job, arrays: Iterable[pa.Array]) -> Iterator[pa.StructArray]:
    """One struct for each value. Every value is sent, a null as an empty record, so `_record` is the row's number."""
    target = to_arrow_type(job.schema)
    done = 0
    # Whether each value from row `done` on is null.
    nulls: NDArray[np.bool_] = np.zeros(0, np.bool_)

    def chunks() -> Iterator[pa.Buffer]:
        nonlocal nulls
        for array in arrays:
            nulls = np.concatenate([nulls, array.is_null().to_numpy(zero_copy_only=False)])
            yield _frames(array)

    for batch in pipe_batches(job.task("--with-source"), job.files, chunks()):
        if batch.num_rows == 0:
            continue
        rows = batch.column("_record").to_numpy() - done
        count = int(rows[-1]) + 1
        places = np.full(count, -1)
        places[rows] = np.arange(len(rows))
        places[nulls[:count]] = -1
        done, nulls = done + count, nulls[count:]
        yield from _spread(for_spark(batch, target, job.rounds), places)
    yield from _spread(pa.array([], target), np.full(len(nulls), -1))


def _spread(structs: pa.StructArray, places: NDArray[np.int_]) -> Iterator[pa.StructArray]:
    """The struct at each of `places`, or null for -1."""
    if 0 < len(places) == len(structs) and places.min() == 0:
        yield structs
        return
    for start in range(0, len(places), _GAP_ROWS):
        piece = places[start : start + _GAP_ROWS]
        yield structs.take(pa.array(piece, mask=piece < 0))


def _frames(array: pa.Array) -> pa.Buffer:
    """Each value after its length, as 32 big-endian bits."""
    if array.type not in (pa.binary(), pa.large_binary()):
        raise TypeError(f"from_protobuf needs a binary column, and this one is {array.type}.")
    values = array.cast(pa.large_binary()).fill_null(b"")
    lengths = pc.binary_length(values).to_numpy()
    prefixes = pa.Array.from_buffers(pa.binary(4), len(values), [None, pa.py_buffer(lengths.astype(">u4"))])
    frames = pc.binary_join_element_wise(prefixes.cast(values.type), values, pa.scalar(b"", values.type))
    return frames.buffers()[2][: int(lengths.sum()) + 4 * len(values)]


def _paths(paths: Path | Sequence[Path]) -> Sequence[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths
