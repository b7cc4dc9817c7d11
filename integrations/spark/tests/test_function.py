import random
import re
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from events import BAD, DESCRIPTORS, EMPTY_ROW, PROTO, RECORDS, ROWS, Event, rows_of
from harness import u32be
from pyspark_wirecol import WirecolError, from_protobuf, function

# Bad records of which the first holds good frames, for a reader that doubted its length to find.
DECOYS = [b"\x08\x01" + u32be(RECORDS[:5]), b"\xff", BAD]


def table(values):
    return pa.table({"key": range(len(values)), "value": pa.array(values, pa.binary())})


def mixed(seed, count):
    """Values of every sort, alone and in runs, and the rows that they must give."""
    pick = random.Random(seed)
    pairs = []
    while len(pairs) < count:
        start, length = pick.randrange(len(RECORDS)), pick.choice([1, 1, 2, 3, count // 6])
        pairs += pick.choice(
            [
                zip(RECORDS[start : start + length], ROWS[start : start + length], strict=True),
                [(None, None)] * length,
                [(b"", EMPTY_ROW)] * length,
                [(pick.choice(DECOYS), None) for _ in range(length)],
            ]
        )
    return [value for value, _ in pairs], [row for _, row in pairs]


def test_permissive_keeps_order_and_other_columns(spark):
    values, rows = mixed(0, 30_000)
    frame = spark.createDataFrame(table(values)).coalesce(2)
    decoded = frame.select("key", from_protobuf("value", "Event", PROTO, mode="PERMISSIVE").alias("event"))
    assert rows_of(decoded) == [{"key": key, "event": row} for key, row in enumerate(rows)]


def test_expanding_the_struct_runs_the_command_once_a_partition(spark, spy):
    frame = spark.createDataFrame(table(RECORDS[:100])).repartition(2)
    decoded = frame.select(from_protobuf(F.col("value"), "Event", DESCRIPTORS).alias("event")).select("event.*")
    assert sorted(rows_of(decoded), key=lambda row: row["id"]) == ROWS[:100]
    assert len(spy.runs("--with-source")) == 2


def test_failfast_names_the_row(spark):
    frame = spark.createDataFrame(table([RECORDS[0], None, BAD])).coalesce(1)
    with pytest.raises(PySparkException, match=r"record 2, byte \d+, field name"):
        frame.select(from_protobuf("value", "Event", PROTO)).collect()


def test_confluent_values_in_a_stream(spark, tmp_path):
    header = b"\0" + (7).to_bytes(4)
    values = [header + b"\0" + RECORDS[1], None, b"", RECORDS[2], header + b"\2\2", header + b"\0"]
    pq.write_table(table(values), tmp_path / "topic.parquet")
    event = from_protobuf(
        "value", "Event", PROTO, fields=["id", "kind"], enums="number", confluent=True, schema_ids=7, mode="PERMISSIVE"
    )
    stream = (
        spark.readStream.schema("key long, value binary").parquet(str(tmp_path)).select("key", event.alias("event"))
    )
    stream.writeStream.format("memory").queryName("topic").trigger(availableNow=True).start().awaitTermination()
    first = {"id": 1, "kind": Event.FromString(RECORDS[1]).kind, "_schema_id": 7}
    events = [first, None, None, None, None, {"id": 0, "kind": 0, "_schema_id": 7}]
    assert rows_of(spark.table("topic")) == [{"key": key, "event": row} for key, row in enumerate(events)]


def test_an_executor_without_node_says_so(spark, monkeypatch, tmp_path):
    # Spark starts the Python of this function with this environment, while the driver keeps its own.
    monkeypatch.setitem(spark.sparkContext.environment, "PATH", str(tmp_path))
    frame = spark.createDataFrame(table(RECORDS[:1])).coalesce(1)
    with pytest.raises(PySparkException, match=r"`node` was not found on \S+\. The driver and every executor need"):
        frame.select(from_protobuf("value", "Event", PROTO)).collect()


@pytest.fixture
def decode(monkeypatch):
    """Calls what an executor would, with no cluster."""
    monkeypatch.setattr(function, "arrow_udf", lambda udf, _: lambda arrays: udf(iter(arrays)))

    def decode(values, message="Event", batch=10_000, **options):
        whole = pa.array(values) if any(values) else pa.array(values, pa.binary())
        arrays = [whole[start : start + batch] for start in range(0, len(values), batch)]
        results = list(from_protobuf(arrays, message, DESCRIPTORS, **options))
        for result in results:
            result.validate(full=True)
        return [row for result in results for row in result.to_pylist()]

    return decode


@pytest.mark.parametrize("seed", range(1, 9))
def test_any_mix_of_values_stays_in_step(decode, seed):
    values, rows = mixed(seed, 40_000 if seed < 3 else 60)
    assert decode(values, batch=[7_001, 5][seed >= 3], mode="PERMISSIVE") == rows


def test_a_record_that_fails_the_condition_gives_null(decode):
    rows = decode([*RECORDS[:50], None], fields=["id * 2 as twice", "date(at) as day"], where="kind = 'VIEW'", batch=7)
    expected = [{"twice": row["id"] * 2, "day": row["at"] and row["at"].date()} for row in ROWS[:50]]
    assert rows == [*(each if row["kind"] == "VIEW" else None for each, row in zip(expected, ROWS, strict=False)), None]


def test_partitions_with_nothing_to_decode(decode):
    assert decode([]) == []
    assert decode([None] * 10_000) == [None] * 10_000
    assert decode([BAD] * 10_000, mode="PERMISSIVE") == [None] * 10_000
    assert decode([b"\x98\x06\x01"]) == [EMPTY_ROW]
    assert decode([b"", None], "Nothing") == [{}, None]


def test_the_schema_ids_alone_decide_a_row(decode):
    values = [b"\0" + schema_id.to_bytes(4) + b"\0" + RECORDS[1] for schema_id in (7, 8, 9)]
    rows = [{"id": 1, "_schema_id": schema_id} for schema_id in (7, 8, 9)]
    options = {"confluent": True, "fields": "id"}
    assert decode(values, schema_ids="any", **options) == rows
    assert decode(values, schema_ids=(7, 9), **options) == [rows[0], None, rows[2]]
    assert decode(values[1:2], schema_ids=7, **options) == [None]
    with pytest.raises(ValueError, match="say which schema ids"):
        decode(values, **options)


def test_failfast_ends_while_there_is_more_to_send(decode):
    with pytest.raises(WirecolError, match="record 0"):
        decode([BAD, *RECORDS * 8])


def test_a_column_of_text_is_refused(decode):
    with pytest.raises(TypeError, match="needs a binary column"):
        decode(["CAE="])


def test_nanoseconds_are_never_dropped_unasked(decode):
    values = [Event(at={"seconds": -1, "nanos": 1999}, steps=[{"took": {"nanos": 2001}}]).SerializeToString()]
    for field, path in [("at", "at"), ("steps", "steps.took")]:
        with pytest.raises(WirecolError, match=re.escape(f"A time in {path} has nanoseconds")):
            decode(values, fields=field)
    fields = ["at", "steps.took as took"]
    assert decode(values, fields=fields, timestamps="us") == [
        {"at": datetime(1969, 12, 31, 23, 59, 59, 1, UTC), "took": [timedelta(microseconds=2)]}
    ]
    assert decode(values, fields=fields, timestamps="struct") == [
        {"at": {"seconds": -1, "nanos": 1999}, "took": [{"seconds": 0, "nanos": 2001}]}
    ]


def test_a_negative_duration_is_rounded_down(decode):
    values = [Event(steps=[{"took": {"nanos": -1500}}, {"took": {"nanos": -3000}}, {}]).SerializeToString()]
    took = [timedelta(microseconds=-2), timedelta(microseconds=-3), None]
    assert decode(values, fields="steps.took as took", timestamps="us") == [{"took": took}]


@pytest.mark.parametrize("options", [{}, {"timestamps": "us", "mode": "PERMISSIVE"}])
def test_a_time_past_64_bits_neither_wraps_nor_gives_null(decode, options):
    with pytest.raises(WirecolError, match="out of Spark's range"):
        decode([Event(at={"seconds": 2**62}).SerializeToString()], **options)


@pytest.mark.parametrize("after_bytes", [0, 100_000, 2**40])
def test_a_killed_command_never_gives_nulls(decode, spy, after_bytes):
    spy.kill_next_task(after_bytes)
    with pytest.raises(WirecolError, match="killed by signal 9"):
        decode(RECORDS, mode="PERMISSIVE")
