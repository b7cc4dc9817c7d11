import os
import signal
import subprocess

import pyarrow as pa
from pyspark import TaskContext

from events import PROTO, RECORDS, ROWS, rows_of
from pyspark_wirecol import from_protobuf


def test_a_killed_command_is_run_again(read, spy, folder):
    frame = read(folder, partitions=2)
    spy.kill_next_task(after_bytes=1_000_000)
    assert rows_of(frame) == ROWS
    assert len(spy.runs("--shard")) == 3


def test_a_killed_command_is_run_again_for_a_column(spark, spy):
    frame = spark.createDataFrame(pa.table({"value": RECORDS})).coalesce(1)
    spy.kill_next_task(after_bytes=1_000_000)
    assert rows_of(frame.select(from_protobuf("value", "Event", PROTO).alias("event")).select("event.*")) == ROWS
    assert len(spy.runs("--with-source")) == 2


def test_a_task_whose_executor_is_killed_gives_the_same_rows(read, folder, tmp_path):
    def watch(batches):
        def ps(column, pid):
            return subprocess.check_output(["ps", "-ww", "-o", f"{column}=", "-p", str(pid)], text=True).strip()

        task = TaskContext.get()
        # This Python was forked by a daemon, which the executor started.
        executor = int(ps("ppid", os.getppid()))
        assert "CoarseGrainedExecutorBackend" in ps("args", executor)
        (tmp_path / f"{task.partitionId()}.{task.attemptNumber()}").write_text(str(executor))
        for batch in batches:
            yield batch
            if (task.partitionId(), task.attemptNumber()) == (1, 0):
                os.kill(executor, signal.SIGKILL)
                os._exit(1)

    frame = read(folder, partitions=4)
    assert rows_of(frame.mapInArrow(watch, frame.schema)) == ROWS
    executors = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert sorted(executors) == ["0.0", "1.0", "1.1", "2.0", "3.0"]
    assert executors["1.0"] not in (executors["0.0"], executors["1.1"])
