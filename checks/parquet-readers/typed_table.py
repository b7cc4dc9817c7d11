"""A table with a column of every type that wirecol carries, beside one of messages."""

import random
from collections.abc import Callable
from decimal import Decimal

import pyarrow as pa

PROTO = 'syntax = "proto3"; message Payload { uint32 number = 1; }'
DAY_MILLIS = 86_400_000
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def payload(number: int) -> bytes:
    return bytes([8, number & 127 | 128, number >> 7 & 127 | 128, number >> 14])


def make_table(count: int) -> pa.Table:
    rng = random.Random(count)

    def cells(make: Callable[[], object], length: int = count) -> list[object]:
        return [None if rng.random() < 0.2 else make() for _ in range(length)]

    def between(low: int, high: int) -> Callable[[], int]:
        return lambda: rng.choice([low, high, rng.randint(low, high), rng.randint(max(low, -99), min(high, 99))])

    def signed(bits: int) -> Callable[[], int]:
        return between(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)

    def text() -> str:
        return rng.choice(["", "a", "é😀", "twelve bytes", "thirteen byte", "long " * 20]) + rng.choice(["", "", "1"])

    def decimal(precision: int, scale: int) -> Callable[[], Decimal]:
        return lambda: Decimal(f"{between(1 - 10**precision, 10**precision - 1)()}E{-scale}")

    def some(make: Callable[[], object]) -> Callable[[], list[object]]:
        return lambda: cells(make, rng.randrange(4))

    def pairs(key: Callable[[], object], value: Callable[[], object]) -> Callable[[], list[object]]:
        return lambda: list({key(): cell for cell in some(value)()}.items())

    def record() -> dict[str, object]:
        return {"price": decimal(20, 3)(), "at": rng.choice([None, signed(50)()]), "tags": some(text)(), "n": 7}

    record_type = pa.struct(
        [
            pa.field("price", pa.decimal128(20, 3), nullable=False),
            ("at", pa.timestamp("us")),
            ("tags", pa.list_(pa.string())),
            pa.field("n", pa.int8(), nullable=False),
        ]
    )
    makers: dict[str, tuple[pa.DataType, Callable[[], object]]] = {
        "bool": (pa.bool_(), lambda: rng.random() < 0.5),
        **{f"int{bits}": (pa.type_for_alias(f"int{bits}"), signed(bits)) for bits in (8, 16, 32, 64)},
        **{f"uint{bits}": (pa.type_for_alias(f"uint{bits}"), between(0, 2**bits - 1)) for bits in (8, 16, 32, 64)},
        "float16": (pa.float16(), lambda: rng.choice([2.0**-24, -0.0, 65504.0, -1.5, float("inf")])),
        "float32": (pa.float32(), lambda: rng.randint(-999, 999) / 8),
        "float64": (pa.float64(), rng.random),
        "decimal32": (pa.decimal32(5, 5), decimal(5, 5)),
        "decimal64": (pa.decimal64(18, 0), decimal(18, 0)),
        "decimal10": (pa.decimal128(10, 2), decimal(10, 2)),
        "decimal38": (pa.decimal128(38, 9), decimal(38, 9)),
        "decimal76": (pa.decimal256(76, 30), decimal(76, 30)),
        "date32": (pa.date32(), signed(32)),
        "date64": (pa.date64(), lambda: signed(32)() * DAY_MILLIS),
        **{
            f"time_{unit}": ((pa.time32 if per < 10**6 else pa.time64)(unit), between(0, 86_400 * per - 1))
            for unit, per in PER_SECOND.items()
        },
        **{f"timestamp_{unit}": (pa.timestamp(unit), signed(50 if unit == "s" else 64)) for unit in PER_SECOND},
        "zoned": (pa.timestamp("ms", "Europe/Paris"), signed(44)),
        **{f"duration_{unit}": (pa.duration(unit), signed(64)) for unit in PER_SECOND},
        "string": (pa.string(), text),
        "large_string": (pa.large_string(), text),
        "string_view": (pa.string_view(), text),
        "binary": (pa.binary(), lambda: rng.randbytes(rng.randrange(20))),
        "binary_view": (pa.binary_view(), lambda: rng.randbytes(rng.randrange(20))),
        "fixed": (pa.binary(3), lambda: rng.randbytes(3)),
        "uuid": (pa.uuid(), lambda: rng.randbytes(16)),
        "json": (pa.json_(), lambda: rng.choice(["{}", '{"a":1}'])),
        "null": (pa.null(), lambda: None),
        "never": (pa.decimal128(30, 1), lambda: None),
        "dictionary": (pa.dictionary(pa.int32(), pa.string()), text),
        "list": (pa.list_(pa.int16()), some(signed(16))),
        "large_list": (pa.large_list(pa.list_(pa.string())), some(some(text))),
        "struct": (record_type, record),
        "structs": (pa.list_(record_type), some(record)),
        "map": (pa.map_(pa.string(), pa.date32()), pairs(text, signed(16))),
        "map_by_date": (pa.map_(pa.date32(), pa.list_(pa.bool_())), pairs(signed(16), some(lambda: True))),
    }
    columns = {name: pa.array(cells(make), kind) for name, (kind, make) in makers.items()}
    # pyarrow cannot read a null list of a fixed size from Parquet, even if it wrote the file.
    halves = [cells(lambda: rng.randrange(9) / 2, 2) for _ in range(count)]
    columns["fixed_list"] = pa.array(halves, pa.list_(pa.float32(), 2))
    return pa.table({"payload": [payload(row) for row in range(count)], **columns})
