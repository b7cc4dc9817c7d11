"""`spark.read.format("wirecol")`: each partition is one shard of the command."""

import ast
import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyspark.sql.datasource import DataSource, DataSourceReader, Filter, InputPartition
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import StructType

from .columns import for_spark
from .command import WirecolError, flags, read_batches
from .filters import Columns
from .job import Job, choose, descriptor_set, schema_id_flag, settle

# The default of spark.sql.files.maxPartitionBytes, which a Python source cannot read.
_PARTITION_BYTES = 128 * 2**20

_ADDED_COLUMNS = {"withSource": ("_file", "_record", "_offset"), "confluent": ("_schema_id",)}

_VALUES = ("message", "rows", "framing", "enums")
_SWITCHES = {
    "confluent": "--confluent",
    "withSource": "--with-source",
    "prune": "--prune",
    "scalars": "--scalars",
    "allowUnknown": "--allow-unknown",
    "trustLengths": "--trust-lengths",
}
_OPTIONS = (
    "path",
    "paths",
    "schema",
    "importPaths",
    "fields",
    "where",
    "pushFilters",
    "mode",
    "timestamps",
    "partitions",
    "schemaIds",
    *_VALUES,
    *_SWITCHES,
)


@dataclass
class ShardReader(DataSourceReader):
    job: Job
    count: int

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(index) for index in range(self.count)]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        target = to_arrow_type(self.job.schema)
        try:
            for batch in read_batches(self.job.task(f"--shard={partition.value}/{self.count}"), self.job.files):
                yield pa.RecordBatch.from_struct_array(for_spark(batch, target, self.job.rounds))
        except WirecolError as error:
            # The command's advice is about a first-pass file that the user has never seen.
            if differs := re.search(r"written by a run that differs in: (.*?)\.", str(error)):
                raise WirecolError(
                    f"This executor differs from what the driver saw at load() in: {differs[1]}. All machines need "
                    "the same wirecol and the same files. If the files have changed, call load() again."
                ) from None
            raise


@dataclass
class FilteringReader(ShardReader):
    """A class apart, because Spark refuses a reader that has `pushFilters` unless its setting for that is on."""

    columns: Columns

    def pushFilters(self, filters: list[Filter]) -> Iterator[Filter]:
        for test in filters:
            condition = self.columns.condition(test, self.job.accepts)
            if condition is None:
                yield test
            else:
                self.job = self.job.narrowed(condition)


class DefaultSource(DataSource):
    @classmethod
    def name(cls) -> str:
        return "wirecol"

    def schema(self) -> StructType:
        return self._reader.job.schema

    def reader(self, schema: StructType) -> DataSourceReader:
        if schema != self.schema():
            raise ValueError("The columns follow from the protobuf schema. Choose them with the option fields.")
        options, reader = self.options, self._reader
        # Spark 4.1 gives every scan of a frame the filters that were pushed last, so the user must ask for this.
        # Pruning goes by the rows that a filter keeps, and the columns are settled by now.
        if not _is_on(options, "pushFilters") or _is_on(options, "prune"):
            return reader
        added = [name for option, names in _ADDED_COLUMNS.items() if _is_on(options, option) for name in names]
        are_features = "schema" not in reader.job.files or _is_on(options, "scalars")
        return FilteringReader(reader.job, reader.count, Columns(schema, _list(options, "fields"), are_features, added))

    @cached_property
    def _reader(self) -> ShardReader:
        """Spark pickles the source between its calls, and this with it, so the first pass runs once."""
        options = self.options
        _check_names(options)
        partitions = options.get("partitions")
        if partitions is not None and not re.fullmatch(r"[1-9][0-9]{0,5}", partitions):
            raise ValueError(f"The option partitions must be a whole number from 1 to 999999, not {partitions!r}.")
        given = [*json.loads(options.get("paths", "[]")), *([options["path"]] if "path" in options else [])]
        inputs = [_local_path(path) for path in given]
        schemas = _list(options, "schema")
        files = {"schema": descriptor_set(schemas, _list(options, "importPaths"))} if schemas else {}
        with TemporaryDirectory() as folder:
            found = Path(folder, "first-pass.json")
            job = settle(_flags(options), inputs, files, options.get("timestamps", "exact"), [f"--first-pass={found}"])
            first_pass = found.read_bytes()
        count = int(partitions or math.ceil(json.loads(first_pass)["inputBytes"] / _PARTITION_BYTES) or 1)
        return ShardReader(replace(job, files={**files, "first-pass": first_pass}), count)


def _flags(options: Mapping[str, str]) -> list[str]:
    on_error = choose("mode", options.get("mode", "FAILFAST"), {"FAILFAST": "fail", "DROPMALFORMED": "skip"})
    return [
        f"--on-error={on_error}",
        *flags("field", _list(options, "fields")),
        *flags("where", _list(options, "where")),
        *([schema_id_flag(options["schemaIds"])] if "schemaIds" in options else []),
        *(f"--{name}={options[name]}" for name in _VALUES if name in options),
        *(flag for name, flag in _SWITCHES.items() if _is_on(options, name)),
    ]


def _is_on(options: Mapping[str, str], name: str) -> bool:
    return choose(name, options.get(name, "false"), {"true": True, "false": False})


def _check_names(options: Mapping[str, str]) -> None:
    """A mistyped option would otherwise be ignored."""
    known = {name.lower(): name for name in _OPTIONS}
    for name in options:
        if name.lower() not in known:
            hint = "".join(f" Did you mean {known[near]}?" for near in get_close_matches(name.lower(), known, 1))
            raise ValueError(f"The wirecol source has no option {name!r}.{hint}")


def _list(options: Mapping[str, str], name: str) -> list[str]:
    """Options arrive as text, and PySpark spells a list as Python does. Commas cannot separate: paths hold them."""
    text = options.get(name, "[]")
    if not text.startswith("["):
        return [text]
    try:
        values = ast.literal_eval(text)
    except (SyntaxError, ValueError):
        values = None
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"The option {name} must be a string or a list of strings, not {text}.")
    return values


def _local_path(path: str) -> str:
    """Absolute, because executors work in other folders."""
    local = re.sub(r"^file:(//)?(?=/)", "", path)
    if re.match(r"[a-z][a-z0-9+.-]*://|dbfs:/", local, re.IGNORECASE):
        raise ValueError(
            f"Cannot read {path}: the wirecol source reads files that every machine has mounted at one path. "
            "Mount the store, or load the records with Spark and decode them with from_protobuf."
        )
    if not local:
        raise ValueError("A path is empty.")
    return os.path.join(os.getcwd(), local)
