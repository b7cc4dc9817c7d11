"""Runs the wirecol command, with no shell, and turns its failures into exceptions."""

import os
import shutil
import socket
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from queue import SimpleQueue
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from typing import IO, cast

import pyarrow as pa

Path = str | os.PathLike[str]

Files = Mapping[str, bytes]
"""The content of the files to give the command, by the flag that takes each."""


class WirecolError(RuntimeError):
    """The command is missing or failed, or a value cannot reach Spark unchanged."""


class ArgumentError(WirecolError):
    """The command refused its arguments or its schema."""


def flags(name: str, values: Iterable[Path]) -> list[str]:
    """Joined to its flag, no value can be taken for another flag."""
    return [f"--{name}={os.fspath(value)}" for value in values]


def read_output(arguments: Sequence[str], files: Files) -> bytes:
    with _run(arguments, files) as process:
        return process.communicate()[0]


def read_batches(arguments: Sequence[str], files: Files) -> Iterator[pa.RecordBatch]:
    """The command pauses while its batches are not taken."""
    with _run(arguments, files) as process:
        yield from _batches(process)


def pipe_batches(arguments: Sequence[str], files: Files, chunks: Iterable[pa.Buffer]) -> Iterator[pa.RecordBatch]:
    """Feeds `chunks` to the command. They come from Spark's socket, so they are taken on the calling thread only."""
    ready: SimpleQueue[pa.RecordBatch | None] = SimpleQueue()

    def collect(process: Popen[bytes]) -> None:
        try:
            for batch in _batches(process):
                ready.put(batch)
        finally:
            ready.put(None)

    # The command is ended first, which is what ends the thread.
    with ThreadPoolExecutor(1) as thread, _run(arguments, files) as process:
        collecting = thread.submit(collect, process)
        batches = iter(ready.get, None)
        # If it stops reading, its exit status says why.
        with suppress(BrokenPipeError), cast(IO[bytes], process.stdin) as stdin:
            for chunk in chunks:
                stdin.write(chunk)
                yield from islice(batches, ready.qsize())
        yield from batches
        collecting.result()


def _batches(process: Popen[bytes]) -> Iterator[pa.RecordBatch]:
    try:
        with cast(IO[bytes], process.stdout) as stdout:
            yield from pa.ipc.open_stream(stdout)
    except (pa.ArrowInvalid, OSError):
        # A command that failed has a better explanation for the broken stream.
        if process.wait() == 0:
            raise


@contextmanager
def _run(arguments: Sequence[str], files: Files) -> Iterator[Popen[bytes]]:
    """A stream can be cut between two batches, so only the exit status shows that it is whole."""
    path = os.pathsep.join(filter(None, [os.environ.get("WIRECOL_PATH"), os.environ.get("PATH")]))
    _find("node", path)
    subcommand, *rest = arguments
    with ExitStack() as stack:
        # Files with no name leave nothing behind when Spark kills the task.
        log = stack.enter_context(TemporaryFile())
        descriptors = {flag: stack.enter_context(_holding(content)) for flag, content in files.items()}
        named = [f"--{flag}=/dev/fd/{descriptor}" for flag, descriptor in descriptors.items()]
        process = Popen(
            [_find("wirecol", path), subcommand, *named, *rest],
            stdin=PIPE,
            stdout=PIPE,
            stderr=log,
            pass_fds=list(descriptors.values()),
            env={**os.environ, "PATH": path, "NO_COLOR": "1"},
        )
        with process:
            try:
                yield process
            except BaseException:
                process.kill()
                raise
            status = process.wait()
        log.seek(0)
        said = log.read().decode(errors="replace")
    if status != 0:
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        error = ArgumentError if status == 2 else WirecolError
        raise error(f"wirecol {ending} on {socket.gethostname()}. {said}".strip())
    sys.stderr.write(said)


@contextmanager
def _holding(content: bytes) -> Iterator[int]:
    with TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file.fileno()


def _find(program: str, path: str) -> str:
    found = shutil.which(program, path=path)
    if found is None:
        raise WirecolError(
            f"`{program}` was not found on {socket.gethostname()}. The driver and every executor need Node.js 20.19 or "
            f"later and the wirecol command, in a folder of WIRECOL_PATH or PATH. Searched: {path}"
        )
    return found
