"""A pushed filter must keep the rows that Spark's own evaluation keeps."""

import math
import random
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import reduce

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import datasource as ds
from pyspark.sql import functions as F

from events import PROTO
from harness import message_class, protoc, u32be
from pyspark_wirecol import DefaultSource

SAMPLE = PROTO.with_name("sample.proto")
Sample = message_class(protoc(SAMPLE), "test.Sample")

FLAG = "spark.sql.python.filterPushdown.enabled"
HOSTILE = "' or true or \" `$(x)` \0\n😀"
FLOATS = [0.0, -0.0, 0.1, 1e30, -math.inf, math.inf, math.nan]
VALUES = {
    "text": ["", "50%", "50 off", "a_b", "a!b", "axb", "é", "z", HOSTILE],
    "single": FLOATS,
    "double": FLOATS,
    "small": [0, 2**31, 2**32 - 1],
    "large": [0, 2**63, 2**64 - 1],
    "level": ["LOW", "HIGH"],
    "at": [{"seconds": seconds, "nanos": nanos} for seconds in (-1, 0) for nanos in (0, 999, 1000, 1999, 2000)],
    "blob": [b"", b"\x00", b"\x7f", b"\xff\x00"],
    "not": [False, True],
    "inner": [{}, {"id": 1}, {"id": 2}],
    "list": [[1, 2]],
    "first": [1],
    "second": [2],
}
INVALID_TEXT = b"\x12\x02a\xff"
MICROSECOND = datetime(1970, 1, 1, 0, 0, 0, 1, UTC)


def sample(number):
    pick = random.Random(number)
    values = {name: pick.choice([None, *choices]) for name, choices in VALUES.items()}
    return Sample(id=number, **values).SerializeToString() + (INVALID_TEXT if number % 20 == 0 else b"")


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    path = tmp_path_factory.mktemp("samples") / "data"
    path.write_bytes(u32be(map(sample, range(300))))
    return {"path": str(path), "schema": str(SAMPLE), "message": "Sample", "timestamps": "us", "framing": "u32be"}


@pytest.fixture
def pushing(spark):
    spark.conf.set(FLAG, True)
    yield spark
    spark.conf.unset(FLAG)


def push(options, test):
    """The ids that the reader gives with one filter, or None if it leaves that to Spark."""
    source = DefaultSource(ds.CaseInsensitiveDict({key: str(value) for key, value in options.items()}))
    source.options["pushFilters"] = "true"
    reader = source.reader(source.schema())
    if list(reader.pushFilters([test])):
        return None
    return [number for batch in reader.read(ds.InputPartition(0)) for number in batch["id"].to_pylist()]


def as_column(test):
    if isinstance(test, ds.Not):
        return ~as_column(test.child)
    column = F.col(".".join(f"`{name}`" for name in test.attribute))
    method = {
        ds.EqualTo: "__eq__",
        ds.EqualNullSafe: "eqNullSafe",
        ds.LessThan: "__lt__",
        ds.LessThanOrEqual: "__le__",
        ds.GreaterThan: "__gt__",
        ds.GreaterThanOrEqual: "__ge__",
        ds.In: "isin",
        ds.IsNull: "isNull",
        ds.IsNotNull: "isNotNull",
        ds.StringStartsWith: "startswith",
        ds.StringEndsWith: "endswith",
        ds.StringContains: "contains",
    }[type(test)]
    return getattr(column, method)(*([test.value] if hasattr(test, "value") else []))


def check(spark, options, pushed, left):
    """Spark evaluates every filter in one query, as columns, which it cannot push."""
    frame = spark.read.format("wirecol").options(**options).load()
    rows = frame.select("id", *map(as_column, pushed)).collect()
    for place, test in enumerate(pushed, 1):
        assert push(options, test) == [row[0] for row in rows if row[place]], test
    for test in left:
        assert push(options, test) is None, test


ORDERINGS = [ds.EqualTo, ds.LessThan, ds.LessThanOrEqual, ds.GreaterThan, ds.GreaterThanOrEqual]


def test_numbers_and_times(spark, options):
    pushed = [
        ds.EqualTo(("single",), 0.10000000149011612),
        ds.EqualTo(("double",), 0.0),
        ds.GreaterThan(("single",), 1.0000000150474662e30),
        ds.Not(ds.LessThan(("double",), 0.1)),
        ds.GreaterThanOrEqual(("small",), 2**31),
        ds.GreaterThan(("small",), -1),
        ds.In(("large",), [Decimal(0), Decimal(2**64 - 1)]),
        ds.Not(ds.EqualNullSafe(("large",), Decimal(2**63))),
        ds.EqualTo(("not",), True),
        ds.GreaterThan(("blob",), b"\x7f"),
        *(ordering(("at",), MICROSECOND) for ordering in ORDERINGS),
        ds.Not(ds.EqualTo(("at",), datetime(1969, 12, 31, 23, 59, 59, 1, UTC))),
    ]
    left = [
        ds.EqualTo(("double",), math.nan),
        ds.In(("double",), [0.0, 1.0]),
        ds.Not(ds.In(("id",), [1, None])),
        ds.In(("id",), list(range(50_000))),
        ds.LessThanOrEqual(("at",), datetime.max.replace(tzinfo=UTC)),
    ]
    check(spark, options, pushed, left)


def test_text_and_names(spark, options):
    pushed = [
        ds.EqualTo(("text",), HOSTILE),
        ds.StringContains(("text",), HOSTILE[3:]),
        ds.StringEndsWith(("text",), "%"),
        ds.StringContains(("text",), "_"),
        ds.StringStartsWith(("text",), "a!"),
        ds.Not(ds.StringStartsWith(("text",), "a")),
        ds.Not(ds.In(("text",), ["é", "a"])),
        ds.LessThan(("text",), "50%"),
        ds.GreaterThan(("level",), "HIGH"),
        ds.Not(ds.In(("level",), ["TOP", "NO_SUCH_NAME", "LOW"])),
    ]
    # Spark has the invalid byte as an escape, which these would see.
    left = [ds.EqualTo(("text",), "a\\xff"), ds.StringEndsWith(("text",), "ff"), ds.LessThan(("text",), "a_")]
    check(spark, options, pushed, [*left, ds.EqualTo(("text",), "a\ufffd")])
    numbered = {**options, "enums": "number", "fields": ["*", "choice"]}
    check(spark, numbered, [ds.GreaterThan(("level",), 0), ds.LessThan(("choice",), "g")], [])


def test_nested_and_added_columns(spark, options):
    pushed = [ds.IsNull(("inner",)), ds.IsNull(("inner", "id")), ds.Not(ds.EqualTo(("inner", "id"), 1))]
    left = [ds.IsNotNull(("list",)), ds.EqualTo(("list",), [1, 2]), ds.EqualTo(("_record",), 1)]
    check(spark, {**options, "withSource": True}, pushed, left)


def test_aliases_and_expressions(spark, options):
    fields = ["id", "large as small", "at as inner", "inner.*", "date(at) as day", "id + 1", 'first as "a.b"']
    pushed = [
        ds.EqualTo(("small",), Decimal(2**63)),
        ds.EqualTo(("inner.id",), 2),
        ds.LessThan(("day",), date(1970, 1, 1)),
        ds.IsNull(("a.b",)),
    ]
    left = [ds.EqualTo(("id + 1",), 5), ds.EqualTo(("inner", "seconds"), 0)]
    check(spark, {**options, "fields": fields, "timestamps": "struct", "where": "id > 9"}, pushed, left)


def test_a_record_s_field_is_not_the_alias_of_that_name(spark, options):
    fields = ["/id", "value as id"]
    check(spark, {**options, "rows": "list", "fields": fields}, [ds.LessThan(("/id",), 50)], [])


def test_spark_pushes_what_it_can_and_keeps_the_rest(pushing, spy, options):
    tests = [F.col("LEVEL") == "HIGH", F.col("inner.ID") > 1, F.col("at") <= MICROSECOND, F.col("id") % 2 == 0]

    def ids(**more):
        frame = pushing.read.format("wirecol").options(**options, partitions=2, **more).load()
        return [row.id for row in reduce(lambda kept, test: kept.filter(test), tests, frame).collect()]

    expected = ids()
    assert expected and not spy.runs("--where")
    assert ids(pushFilters=True, prune=True) == expected
    assert not spy.runs("--where")
    assert ids(pushFilters=True) == expected
    assert [all(f"`{name}`" in run for name in ("level", "inner", "at")) for run in spy.runs("--shard")[-2:]] == [
        True
    ] * 2


def test_a_frame_can_be_used_again_unless_it_asks_for_pushing(pushing, options):
    frame = pushing.read.format("wirecol").options(**options).load()
    assert [frame.filter("id < 10").count(), frame.count()] == [10, 300]


def test_asking_for_pushing_without_spark_s_setting_names_it(spark, options):
    with pytest.raises(PySparkException, match=FLAG):
        spark.read.format("wirecol").options(**options, pushFilters=True).load().collect()
