"""The expected rows as plain values, and their encoding by Google's protobuf library. Times are nanoseconds."""

import math
import random
from typing import Any

Row = dict[str, Any]

# Large groups get dictionaries and several pages; small ones take the writer's other paths.
GROUP_SIZES = [25_000, 3000, 3000, 3000, 20, 1]
STATES = {"UNKNOWN": 0, "PAID": 1, "A_LATE_NUMBER": 1000, "NEGATIVE": -1, "77": 77}
START = 1_700_000_000_000_000_000
# Bounds are cut at 64 bytes: here within ASCII, within a character, and where no character can be rounded up.
PREFIXES = ["a" * 70, "b" + "é" * 40, "c" * 62 + "😀😀", "d" + "\U0010ffff" * 20, "\U0010ffff" * 20, ""]


def make_groups() -> list[list[Row]]:
    rng = random.Random(1)
    numbers = iter(range(sum(GROUP_SIZES)))
    return [[make_row(rng, group, next(numbers)) for _ in range(size)] for group, size in enumerate(GROUP_SIZES)]


def make_row(rng: random.Random, group: int, row: int) -> Row:
    """Each row group has its own range of values, so that a reader can skip some by their bounds."""

    def maybe(value: Any) -> Any:
        return None if rng.random() < 0.3 else value

    def state() -> str:
        return rng.choice(list(STATES)[group % 4 :][:3])

    def inner() -> Row:
        return {"id": rng.randrange(1000), "state": state()}

    number = group + rng.randrange(4) / 4
    with_nan = math.nan if group == 5 or (group in (1, 4) and row % 7 == 0) else number
    return {
        "row": row,
        "wide": START + group * 2**44 + rng.randrange(2**40),
        "signed64": maybe(rng.choice([-(2**63), -1, 2**63 - 1]) if group == 1 else rng.randrange(-99, 99)),
        "unsigned32": [rng.randrange(99), 2**31 + rng.randrange(-99, 99), 2**32 - 1][group % 3],
        "unsigned64": [rng.randrange(99), 2**63 + rng.randrange(-99, 99), 2**64 - 1][group % 3],
        "double_nan": with_nan,
        "float_nan": with_nan,
        "zero": rng.choice([[0.0], [-0.0], [0.0, -0.0], [-1.0, -0.0], [0.0, math.inf], [-math.inf]][group]),
        "sparse": None if group == 2 else maybe(number),
        "flag": maybe(group == 1 or rng.random() < 0.5),
        "text": f"{'aéz😀 '[group % 5]}{rng.randrange(10**9)}",
        "long_text": f"{PREFIXES[group]}{row}",
        "repeats": maybe(rng.choice(["", "north by north-west" * 2, f"group {group}"])),
        "blob": rng.randbytes(rng.randrange(9)),
        "state": state(),
        "sparse_state": maybe(state()),
        "time": maybe((group - 1) * START + rng.randrange(2**40)),
        "elapsed": maybe(rng.randrange(-(2**40), 2**40)),
        "absent": None,
        "inner": maybe(inner()),
        "numbers": [START + rng.randrange(2**40) for _ in range(rng.randrange(4))],
        "states": [state() for _ in range(rng.randrange(4))],
        "counts": {f"k{row % 5}": row} if row % 3 else {},
        "inners": [inner() for _ in range(rng.randrange(3))],
        # These are written as deltas: across the sign bit, at the widest, after many nulls, in lists and as times.
        "rising32": 2**31 - 12_000 + row,
        "rising64": 2**63 - 12_000 + row,
        "jumping": START + row + (rng.random() < 0.01) * (2**27 - 2),
        "late": maybe(-row) if row > 22_000 else None,
        "steps": [3 * row + step for step in range(rng.randrange(4))],
        "clock": START + 1000 * row,
    }


def encode(row_type: Any, row: Row) -> bytes:
    def numbered(value: Any) -> Any:
        if isinstance(value, list):
            return [numbered(item) for item in value]
        return {**value, "state": STATES[value["state"]]} if isinstance(value, dict) else STATES.get(value)

    named = {name: numbered(row[name]) for name in ("state", "sparse_state", "states", "inner", "inners")}
    message = row_type(**{**row, **named, "time": None, "elapsed": None, "clock": None})
    for name in ("time", "elapsed", "clock"):
        if row[name] is not None:
            getattr(message, name).FromNanoseconds(row[name])
    return message.SerializeToString()
