"""What the tests and the benchmark share: a cluster on this machine, and Python protobuf as the other opinion."""

import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pyspark
from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.message import Message
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[2]
EXECUTORS = 2


def start_cluster() -> SparkSession:
    """A master, two workers and their executor processes, each of one core, all on loopback."""
    scratch = tempfile.mkdtemp()
    # Workers write their logs inside Spark's home, so they get one of their own.
    for name in ("bin", "jars", "python", "RELEASE"):
        Path(scratch, name).symlink_to(Path(pyspark.__file__).with_name(name))
    os.environ.update(
        SPARK_HOME=scratch,
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        SPARK_LOCAL_DIRS=scratch,
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.executor.memory": "2g",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": str(EXECUTORS),
        "spark.task.maxFailures": "2",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": str(EXECUTORS),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": f"{scratch}/warehouse",
    }
    return SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,2048]").config(map=settings).getOrCreate()


def protoc(proto: Path) -> bytes:
    command = [ROOT / "node_modules/.bin/protoc", "--include_imports", "-I", proto.parent, proto]
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run([*command, "-o", output.name], check=True)
        return output.read()


def message_class(descriptors: bytes, name: str) -> type[Message]:
    return message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(descriptors).file)[name]


def u32be(records: Iterable[bytes]) -> bytes:
    return b"".join(len(record).to_bytes(4) + record for record in records)
