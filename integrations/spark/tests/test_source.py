import re
import shutil
from datetime import timedelta

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.datasource import CaseInsensitiveDict, EqualTo, GreaterThan, InputPartition, IsNotNull
from pyspark.sql.types import StructType

from events import BAD, PROTO, RECORDS, ROWS, rows_of
from harness import message_class, protoc, u32be
from pyspark_wirecol import DefaultSource, WirecolError


def test_rows_equal_a_local_convert_and_what_was_written(read, convert, folder, tmp_path):
    convert(folder, "--timestamps", "us", "--with-source", "-o", tmp_path / "local.arrow")
    frame = read(folder, partitions=5, withSource=True).withColumn("partition", F.spark_partition_id())
    table = frame.toArrow()
    assert set(table["partition"].to_pylist()) == {0, 1, 2, 3, 4}
    assert table.drop("partition").to_pylist() == pa.ipc.open_file(tmp_path / "local.arrow").read_all().to_pylist()
    assert table.select(list(ROWS[0])).to_pylist() == ROWS
    types = dict(frame.dtypes)
    assert [types[name] for name in ("small", "large", "at", "seen", "steps")] == [
        "bigint",
        "decimal(20,0)",
        "timestamp",
        "map<decimal(20,0),timestamp>",
        "array<struct<span:decimal(20,0),took:interval day to second>>",
    ]


def test_paths_and_rows_with_a_schema_that_only_the_driver_had(read, folder, tmp_path):
    schema = shutil.copy(PROTO, tmp_path)
    frame = read(folder / "*.bin*", schema=schema, rows="steps", fields=["/id as id", "span"], partitions=2)
    (tmp_path / PROTO.name).unlink()
    assert rows_of(frame) == [{"id": row["id"], "span": step["span"]} for row in ROWS for step in row["steps"]]


def test_text_for_a_shell_or_a_flag_stays_text(spark, tmp_path):
    path = tmp_path / "--to csv; $(touch ran) 'a'.bin"
    path.write_bytes(u32be(RECORDS[:2]))
    reader = spark.read.format("wirecol").options(schema=str(PROTO), message="Event", withSource=True, fields="id")
    rows = rows_of(reader.option("partitions", 4).load([str(path), f"file://{path}"]).select("id", "_file"))
    assert rows == [{"id": number, "_file": str(path)} for number in (0, 1, 0, 1)]


def test_a_bad_record_fails_with_its_place_or_is_dropped(read, tmp_path):
    (tmp_path / "data").write_bytes(u32be([*RECORDS[:3], BAD, *RECORDS[3:6]]))
    with pytest.raises(PySparkException, match=r"data, record 3, byte \d+, field name"):
        read(tmp_path, framing="u32be").collect()
    assert rows_of(read(tmp_path, framing="u32be", mode="DROPMALFORMED")) == ROWS[:6]


def test_examples_are_discovered_once_for_all_partitions(spark, spy, tmp_path):
    Example = message_class(protoc(PROTO.with_name("example.proto")), "Example")
    examples = [Example(features={"feature": {"n": {"int64_list": {"value": [n, -n]}}}}) for n in range(100)]
    examples[-1].features.feature["rare"].float_list.value.append(0.5)
    (tmp_path / "train.tfrecord").write_bytes(b"".join(tfrecord(each.SerializeToString()) for each in examples))
    rows = rows_of(spark.read.format("wirecol").option("partitions", 3).load(str(tmp_path)))
    assert rows == [{"n": [n, -n], "rare": [0.5] if n == 99 else None} for n in range(100)]
    assert len(spy.runs("--schema-only")) == 1
    assert ["--first-pass=" in run for run in spy.runs("--shard")] == [True] * 3


def test_a_pushed_filter_on_features_needs_no_second_discovery(spy, tmp_path):
    Example = message_class(protoc(PROTO.with_name("example.proto")), "Example")
    features = [{"a/n": {"int64_list": {"value": [n]}}, "pair": {"int64_list": {"value": [n, n]}}} for n in range(9)]
    del features[8]["pair"]
    records = [Example(features={"feature": each}).SerializeToString() for each in features]
    (tmp_path / "train.tfrecord").write_bytes(b"".join(map(tfrecord, records)))
    examples = DefaultSource(CaseInsensitiveDict({"path": str(tmp_path), "scalars": "true", "pushFilters": "true"}))
    reader = examples.reader(examples.schema())
    whole_list = EqualTo(("pair",), [7, 7])
    assert list(reader.pushFilters([GreaterThan(("a/n",), 6), IsNotNull(("pair",)), whole_list])) == [whole_list]
    assert [batch.to_pylist() for batch in reader.read(InputPartition(0))] == [[{"a/n": 7, "pair": [7, 7]}]]
    assert all("--first-pass=" in run for run in spy.runs("convert"))


def test_expressions_and_conditions(read, folder):
    fields = ["id", "date(at) as day", "hex(blob) as blob", "length(steps) as steps"]
    frame = read(folder, fields=fields, where=["kind = 'VIEW'", "steps > 1"], partitions=3)
    assert dict(frame.dtypes)["day"] == "date"
    assert rows_of(frame) == [
        {"id": row["id"], "day": row["at"] and row["at"].date(), "blob": row["blob"].hex(), "steps": len(row["steps"])}
        for row in ROWS
        if row["kind"] == "VIEW" and len(row["steps"]) > 1
    ]


def test_pruned_partitions_agree(read, folder):
    expected = [{name: value for name, value in row.items() if name != "never_set"} for row in ROWS[-10:]]
    assert rows_of(read(folder / "c.bin", prune=True, partitions=3)) == expected


def test_files_that_change_after_load_fail_the_job(read, tmp_path):
    (tmp_path / "b").write_bytes(u32be(RECORDS[:5]))
    frame = read(tmp_path)
    (tmp_path / "a").write_bytes(u32be(RECORDS[5:9]))
    with pytest.raises(PySparkException, match=r"driver saw at load\(\) in: input files"):
        frame.collect()


def test_spark_reads_a_dataset_as_one_table(spark, convert, folder, tmp_path):
    convert(folder, "--timestamps", "us", "--part-size", "1", "-o", f"{tmp_path}/table/")
    assert len(list(tmp_path.glob("table/*.parquet"))) > 2

    def as_parquet(step):
        took = step["took"]
        return {**step, "took": None if took is None else took // timedelta(microseconds=1)}

    expected = [{**row, "steps": [as_parquet(step) for step in row["steps"]]} for row in ROWS]
    assert rows_of(spark.read.parquet(f"{tmp_path}/table").orderBy("id")) == expected


def source(path, **options):
    """As Spark makes it on the driver, for what needs no cluster."""
    return DefaultSource(CaseInsensitiveDict({"path": str(path), "schema": str(PROTO), "message": "Event", **options}))


def test_a_partition_for_every_128_mib(tmp_path):
    with open(tmp_path / "sparse", "wb") as file:
        file.truncate(300 * 2**20)
    events = source(tmp_path)
    assert len(events.reader(events.schema()).partitions()) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"feilds": "id"}, "Did you mean fields?"),
        ({"fields": "nmae"}, "name"),
        ({"fields": "[id, name]"}, "a string or a list of strings"),
        ({"where": "kind = 'VEIW'"}, "VIEW"),
        ({"scalars": "true"}, "tf.Example"),
        ({"message": "--help"}, "--help"),
        ({"mode": "PERMISSIVE"}, "FAILFAST, DROPMALFORMED"),
        ({"timestamps": "ns"}, "exact, us, struct"),
        ({"partitions": "0"}, "from 1"),
        ({"path": "s3a://bucket/events"}, "every machine has mounted"),
        ({"path": "nowhere"}, "nowhere"),
    ],
)
def test_a_mistake_shows_on_the_driver(folder, options, message):
    with pytest.raises((ValueError, WirecolError), match=re.escape(message)):
        source(**{"path": folder, **options}).schema()


def test_a_spark_schema_is_refused(folder):
    with pytest.raises(ValueError, match="option fields"):
        source(folder).reader(StructType().add("id", "string"))


def tfrecord(record):
    def checksum(data):
        crc = 0xFFFFFFFF
        for byte in data:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
        crc ^= 0xFFFFFFFF
        return (((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF).to_bytes(4, "little")

    length = len(record).to_bytes(8, "little")
    return length + checksum(length) + record + checksum(record)


def test_a_second_schema_id_fails_unless_the_ids_are_named(read, tmp_path):
    values = [b"\0" + (7 + index // 10).to_bytes(4) + b"\0" + RECORDS[index] for index in range(30)]
    (tmp_path / "topic").write_bytes(u32be(values))
    options = {"confluent": True, "framing": "u32be", "fields": "id", "partitions": 3}
    with pytest.raises(PySparkException, match="earlier ones have 7"):
        read(tmp_path / "topic", **options).collect()
    rows = read(tmp_path / "topic", schemaIds=[7, 9], **options).collect()
    assert [row.id for row in rows] == [*range(10), *range(20, 30)]
