"""What the driver settles once and sends to the executors with each task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.types import StructType

from .columns import spark_struct
from .command import ArgumentError, Files, Path, flags, read_output

Timestamps = Literal["exact", "us", "struct"]
Choice = TypeVar("Choice")

# For each value of the option: the --timestamps that gives Spark's types, and whether nanoseconds are dropped.
_TIMESTAMPS = {"exact": ("us", False), "us": ("us", True), "struct": ("struct", False)}

# One partition may well hold nothing but bad records.
_CONVERT = ("convert", "--quiet", "--to=arrows", "--allow-empty")

# Linux limits an argument to 128 KiB, and may allow no more for all of them. A character takes up to four bytes.
_OPTION_CHARACTERS = 30_000


@dataclass(frozen=True)
class Job:
    options: Sequence[str]
    inputs: Sequence[str]
    files: Files
    schema: StructType
    rounds: bool

    def task(self, *options: str) -> list[str]:
        """The command's arguments on an executor, where it uses the cores that Spark has given the task."""
        context = TaskContext.get()
        return [*_CONVERT, f"--threads={context.cpus() if context else 1}", *self.options, *options, "--", *self.inputs]

    def narrowed(self, condition: str) -> "Job":
        return replace(self, options=[*self.options, *flags("where", [condition])])

    def accepts(self, condition: str) -> bool:
        """Whether the command takes one more condition. It reads no data to say so."""
        if len(condition) + sum(map(len, self.options)) > _OPTION_CHARACTERS:
            return False
        try:
            read_output(self.narrowed(condition).task("--schema-only"), self.files)
        except ArgumentError:
            return False
        return True


def settle(
    options: Sequence[str], inputs: Sequence[str], files: Files, timestamps: str, driver_options: Sequence[str] = ()
) -> Job:
    """Asks the command for the columns, so that a mistake in the options shows before any task starts."""
    declared, rounds = choose("timestamps", timestamps, _TIMESTAMPS)
    arguments = [*_CONVERT, "--schema-only", f"--timestamps={declared}", *options, *driver_options, "--", *inputs]
    columns = pa.ipc.open_stream(read_output(arguments, files)).schema
    # Times travel as seconds and nanos. In any other form, one that does not fit would be skipped as a bad record.
    return Job(["--timestamps=struct", *options], inputs, files, spark_struct(columns), rounds)


def descriptor_set(paths: Sequence[Path], import_paths: Sequence[Path]) -> bytes:
    """The schema with all its imports, as one blob that needs no disk."""
    return read_output(["schema", "--descriptor-set", *flags("schema", paths), *flags("import-path", import_paths)], {})


def schema_id_flag(ids: int | str | Sequence[int]) -> str:
    """Text is taken as the flag's own value, or as a list that PySpark has spelt."""
    return f"--schema-id={str(ids if isinstance(ids, int | str) else list(ids)).strip('[]').replace(' ', '')}"


def choose(option: str, value: str, choices: Mapping[str, Choice]) -> Choice:
    """Ignores case, as Spark does in options."""
    for name, choice in choices.items():
        if name.lower() == value.lower():
            return choice
    raise ValueError(f"The option {option} must be one of {', '.join(choices)}, not {value!r}.")
