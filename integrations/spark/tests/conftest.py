import gzip
import os
import shutil
import subprocess

import pytest

from events import PROTO, RECORDS
from harness import start_cluster, u32be

# Stands in for the command. It notes each run, and the run that takes the file `doomed` dies after that many bytes.
SPY = """#!/usr/bin/env bash
here="$(dirname "$0")"
echo "$*" >> "$here/runs"
if [[ "$*" == *--threads=* ]] && mv "$here/doomed" "$here/died" 2>/dev/null; then
  "$here/real" "$@" | head -c "$(cat "$here/died")"
  kill -KILL $$
fi
exec "$here/real" "$@"
"""


class Spy:
    def __init__(self, folder):
        self.folder = folder

    def runs(self, text):
        return [line for line in (self.folder / "runs").read_text().splitlines() if text in line]

    def kill_next_task(self, after_bytes):
        (self.folder / "doomed").write_text(str(after_bytes))


@pytest.fixture(scope="session", autouse=True)
def spy_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spy")
    (folder / "real").symlink_to(shutil.which("wirecol"))
    (folder / "wirecol").write_text(SPY)
    (folder / "wirecol").chmod(0o755)
    os.environ["WIRECOL_PATH"] = str(folder)
    return folder


@pytest.fixture
def spy(spy_folder):
    (spy_folder / "runs").write_text("")
    yield Spy(spy_folder)
    (spy_folder / "doomed").unlink(missing_ok=True)


@pytest.fixture(scope="session")
def spark(spy_folder):
    with start_cluster() as session:
        yield session


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """All the records: a large file that partitions must split, an archive and a small file."""
    folder = tmp_path_factory.mktemp("events")
    (folder / "a.bin").write_bytes(u32be(RECORDS[:25_000]))
    (folder / "b.bin.gz").write_bytes(gzip.compress(u32be(RECORDS[25_000:29_990])))
    (folder / "c.bin").write_bytes(u32be(RECORDS[29_990:]))
    return folder


@pytest.fixture
def read(spark):
    def read(path, **options):
        options = {"schema": str(PROTO), "message": "Event", **options}
        return spark.read.format("wirecol").options(**options).load(str(path))

    return read


@pytest.fixture
def convert():
    def convert(*arguments):
        subprocess.run(["wirecol", "convert", "-q", "-s", PROTO, "-m", "Event", *arguments], check=True)

    return convert
