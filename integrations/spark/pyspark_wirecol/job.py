"""What the driver settles once and sends to the executors with each task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.types import StructType

from .columns import spark_struct
from .command import Files, Path, flags, read_output

Timestamps = Literal["exact", "us", "struct"]
Choice = TypeVar("Choice")

# For each value of the option: the --timestamps that gives Spark's types, and the one that the executors ask for.
# Exact times travel as seconds and nanos, since nanoseconds in 64 bits reach only from 1678 to 2261.
_TIMESTAMPS = {"exact": ("us", "struct"), "us": ("us", "us"), "struct": ("struct", "struct")}

_CONVERT = ("convert", "--quiet", "--to=arrows")


@dataclass(frozen=True)
class Job:
    options: Sequence[str]
    inputs: Sequence[str]
    files: Files
    schema: StructType

    def task(self, *options: str) -> list[str]:
        """The command's arguments on an executor, where it uses the cores that Spark has given the task."""
        context = TaskContext.get()
        return [*_CONVERT, f"--threads={context.cpus() if context else 1}", *self.options, *options, "--", *self.inputs]


def settle(
    options: Sequence[str], inputs: Sequence[str], files: Files, timestamps: str, driver_options: Sequence[str] = ()
) -> Job:
    """Asks the command for the columns, so that a mistake in the options shows before any task starts."""
    declared, sent = choose("timestamps", timestamps, _TIMESTAMPS)
    arguments = [*_CONVERT, "--schema-only", f"--timestamps={declared}", *options, *driver_options, "--", *inputs]
    columns = pa.ipc.open_stream(read_output(arguments, files)).schema
    return Job([f"--timestamps={sent}", *options], inputs, files, spark_struct(columns))


def descriptor_set(paths: Sequence[Path], import_paths: Sequence[Path]) -> bytes:
    """The schema with all its imports, as one blob that needs no disk."""
    return read_output(["schema", "--descriptor-set", *flags("schema", paths), *flags("import-path", import_paths)], {})


def choose(option: str, value: str, choices: Mapping[str, Choice]) -> Choice:
    """Ignores case, as Spark does in options."""
    for name, choice in choices.items():
        if name.lower() == value.lower():
            return choice
    raise ValueError(f"The option {option} must be one of {', '.join(choices)}, not {value!r}.")
