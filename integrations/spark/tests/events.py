"""Records written by Python protobuf, each beside the row that it must give."""

import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from harness import message_class, protoc

PROTO = Path(__file__).with_name("event.proto")
DESCRIPTORS = protoc(PROTO)
Event = message_class(DESCRIPTORS, "test.Event")

BAD = bytes.fromhex("08011205")
EMPTY_ROW = {
    "id": 0,
    "name": "",
    "small": 0,
    "large": 0,
    "kind": "CLICK",
    "at": None,
    "steps": [],
    "seen": [],
    "score": None,
    "blob": b"",
    "never_set": "",
}

TIMES = [
    datetime(1, 1, 1, tzinfo=UTC),
    datetime(1969, 12, 31, 23, 59, 59, 999999, UTC),
    datetime(2024, 2, 29, 12, 0, 0, 1, UTC),
    datetime(9999, 12, 31, 23, 59, 59, 999999, UTC),
]
DURATIONS = [None, timedelta(microseconds=-1_500_001), timedelta(days=3_000_000, microseconds=1)]
LARGE = [0, 2**63, 2**64 - 1]


def event(number):
    pick = random.Random(number)
    values = {
        "id": number,
        "name": f"évènement {number}",
        "small": pick.choice([0, 2**31, 2**32 - 1]),
        "large": pick.choice(LARGE),
        "kind": pick.choice(["CLICK", "VIEW"]),
        "at": pick.choice([None, *TIMES]),
        "steps": [{"span": pick.choice(LARGE), "took": pick.choice(DURATIONS)} for _ in range(pick.randrange(4))],
        "seen": {pick.choice(LARGE): pick.choice(TIMES) for _ in range(pick.randrange(2))},
        "score": pick.choice([None, 0.0, pick.random()]),
        "blob": pick.randbytes(pick.randrange(100)),
    }
    message = Event(**{**values, "seen": None})
    for key, time in values["seen"].items():
        message.seen[key].FromDatetime(time)
    seen = [(Decimal(key), time) for key, time in values["seen"].items()]
    return message.SerializeToString(), {**EMPTY_ROW, **values, "seen": seen}


RECORDS, ROWS = (list(column) for column in zip(*map(event, range(30_000)), strict=True))


def rows_of(frame):
    return frame.toArrow().to_pylist()
