"""Times the adapter beside mapInArrow with Python protobuf, after checking that they give the same rows."""

import argparse
import os
import platform
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
from google import protobuf
from google.protobuf.internal import api_implementation
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from harness import EXECUTORS, ROOT, message_class, protoc, start_cluster, u32be
from pyspark_wirecol import from_protobuf

PROTO = ROOT / "examples/shop/shop.proto"
DISTINCT_RECORDS = 50_000
RUNS = 2
STATUSES = ["STATUS_UNSPECIFIED", "PAID", "SHIPPED", "REFUNDED"]

# Each path, and how the baseline gets its column from a list of parsed orders.
COLUMNS: dict[str, Callable[[list[Any]], list[Any]]] = {
    "id": lambda orders: [o.id for o in orders],
    "user.country": lambda orders: [o.user.country if o.HasField("user") else None for o in orders],
    "status": lambda orders: [STATUSES[o.status] for o in orders],
    "user": lambda orders: [(o.user.id, o.user.country) if o.HasField("user") else None for o in orders],
    "items": lambda orders: [[(i.sku, i.price, i.quantity) for i in o.items] for o in orders],
    "placed_at": lambda orders: [
        o.placed_at.seconds * 1_000_000 + o.placed_at.nanos // 1000 if o.HasField("placed_at") else None for o in orders
    ],
    "labels": lambda orders: [list(o.labels.items()) for o in orders],
    "card": lambda orders: [o.card if o.HasField("card") else None for o in orders],
    "voucher": lambda orders: [o.voucher if o.HasField("voucher") else None for o in orders],
}
SELECTIONS = {
    "3 fields": ["id", "user.country", "status"],
    "Every field": ["id", "user", "items", "status", "placed_at", "labels", "card", "voucher"],
}


def make_orders(descriptors: bytes) -> list[bytes]:
    order = message_class(descriptors, "shop.Order")
    pick = random.Random(1)

    def item() -> dict[str, Any]:
        return {"sku": f"SKU-{pick.randrange(10**6)}", "price": pick.random() * 100, "quantity": pick.randint(1, 9)}

    return [
        order(
            id=pick.getrandbits(40),
            user={"id": pick.getrandbits(24), "country": pick.choice(["DE", "FR", "JP", "US"])},
            items=[item() for _ in range(pick.randint(1, 5))],
            status=pick.choice(STATUSES),
            placed_at={"seconds": 1_700_000_000 + pick.getrandbits(24), "nanos": pick.randrange(1000) * 10**6},
            labels={"channel": pick.choice(["web", "app"])},
            **{pick.choice(["card", "voucher"]): f"{pick.getrandbits(32):08x}"},
        ).SerializeToString()
        for _ in range(DISTINCT_RECORDS)
    ]


def baseline(values: DataFrame, like: DataFrame, descriptors: bytes) -> DataFrame:
    schema = to_arrow_schema(like.schema)

    def parse(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        assert api_implementation.Type() == "upb"
        from_string = message_class(descriptors, "shop.Order").FromString
        for batch in batches:
            orders = list(map(from_string, batch.column("value").to_numpy(zero_copy_only=False)))
            yield pa.record_batch([pa.array(COLUMNS[field.name](orders), field.type) for field in schema], schema)

    return values.mapInArrow(parse, like.schema)


def digest(frame: DataFrame) -> tuple[int, int]:
    """The number of rows and the sum of their hashes. Spark hashes no maps, so their entries stand in."""
    columns = [F.map_entries(name) if kind.startswith("map") else F.col(f"`{name}`") for name, kind in frame.dtypes]
    [(rows, total)] = frame.select(F.count("*"), F.sum(F.xxhash64(*columns).cast("decimal(38,0)"))).collect()
    return rows, int(total)


def seconds(frame: DataFrame) -> float:
    started = time.perf_counter()
    frame.write.format("noop").mode("overwrite").save()
    return time.perf_counter() - started


def write_inputs(folder: Path, orders: list[bytes], repeats: int) -> None:
    """For each executor, the same records as a Parquet file with a binary column and as a file of frames."""
    for kind in ("values", "frames"):
        (folder / kind).mkdir()
    table = pa.concat_tables([pa.table({"value": orders})] * repeats)
    for part in range(EXECUTORS):
        pq.write_table(table, folder / f"values/{part}.parquet", compression="none", use_dictionary=False)
        (folder / f"frames/{part}.bin").write_bytes(u32be(orders) * repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_500_000)
    repeats = max(1, parser.parse_args().records // (EXECUTORS * DISTINCT_RECORDS))
    count = repeats * EXECUTORS * DISTINCT_RECORDS
    descriptors = protoc(PROTO)
    orders = make_orders(descriptors)
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder, start_cluster() as spark:
        write_inputs(Path(folder), orders, repeats)
        values = spark.read.parquet(f"{folder}/values").coalesce(EXECUTORS)
        source = spark.read.format("wirecol").options(schema=str(PROTO), message="Order", partitions=EXECUTORS)
        for title, fields in SELECTIONS.items():
            decoded = values.select(from_protobuf("value", "Order", PROTO, fields=fields).alias("o")).select("o.*")
            frames = {
                "`mapInArrow` with Python protobuf": baseline(values, decoded, descriptors),
                "`from_protobuf`": decoded,
                '`format("wirecol")`': source.option("fields", fields).load(f"{folder}/frames"),
            }
            # This is also the warm-up.
            digests = {name: digest(frame) for name, frame in frames.items()}
            if len(set(digests.values())) != 1 or digests["`from_protobuf`"][0] != count:
                raise SystemExit(f"{title}: the readers disagree, or rows are missing: {digests}")
            rounds = [{name: seconds(frame) for name, frame in frames.items()} for _ in range(RUNS)]
            for name in frames:
                times.setdefault(name, []).append(min(each[name] for each in rounds))

    print(f"| Records a second | {' | '.join(SELECTIONS)} |\n| --- |{' ---: |' * len(SELECTIONS)}")
    base = next(iter(times.values()))
    for name, own in times.items():
        cells = (f"{round(count / mine, -3):,.0f} ({other / mine:.1f}×)" for mine, other in zip(own, base, strict=True))
        print(f"| {name} | {' | '.join(cells)} |")
    print(
        f"\n{count:,} records of {sum(map(len, orders)) / len(orders):.0f} bytes on average, best of {RUNS} runs. "
        f"Spark {pyspark.__version__}, Python {platform.python_version()}, protobuf {protobuf.__version__} (upb); "
        f"{os.cpu_count()} {platform.machine()} cores, with a load average of {os.getloadavg()[1]:.1f}."
    )


if __name__ == "__main__":
    main()
