"""Spells Spark's filters as conditions for the command, where the two mean the same."""

import json
import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any

from pyspark.sql import datasource as ds
from pyspark.sql import types as T

_PLAIN_PATH = re.compile(r"(/?)((?:\w+\.)*)(\w+)", re.ASCII)

_OPERATORS: dict[type[ds.Filter], str] = {
    ds.EqualTo: "=",
    ds.LessThan: "<",
    ds.LessThanOrEqual: "<=",
    ds.GreaterThan: ">",
    ds.GreaterThanOrEqual: ">=",
}
_PATTERNS: dict[type[ds.Filter], str] = {
    ds.StringStartsWith: "{}%",
    ds.StringEndsWith: "%{}",
    ds.StringContains: "%{}%",
}


class _Inexact(Exception):
    """No condition is known to mean what the filter does."""


@dataclass(frozen=True)
class Columns:
    """What it takes to name a frame's columns in a condition."""

    schema: T.StructType
    fields: Sequence[str]
    are_features: bool
    added: Collection[str]
    """The columns that options add, which no condition can name."""

    def condition(self, test: ds.Filter, accepts: Callable[[str], bool]) -> str | None:
        """`accepts` asks the command, which refuses, say, a null test on a list that cannot be null."""
        try:
            condition = self._condition(test, accepts)
        except _Inexact:
            return None
        return condition if accepts(condition) else None

    def _condition(self, test: Any, accepts: Callable[[str], bool]) -> str:
        if isinstance(test, ds.Not):
            return f"not ({self._condition(test.child, accepts)})"
        column, kind = self._path(test.attribute), self._type(test.attribute)
        if isinstance(test, ds.IsNull | ds.IsNotNull):
            return f"{column} is {'null' if isinstance(test, ds.IsNull) else 'not null'}"
        if isinstance(kind, T.BinaryType):
            # A condition has no literal for bytes, and hex keeps their order.
            column = f"hex({column})"
        elif isinstance(kind, T.StringType) and not self.are_features:
            if not accepts(f"length({column}) = 0"):
                # An enum or a oneof, which Spark knows only by its name.
                column = f"text({column})"
            elif _may_meet_escapes(test):
                raise _Inexact

        if isinstance(test, ds.EqualNullSafe):
            return f"{column} is not null and ({_comparison(column, kind, '=', test.value)})"
        if type(test) in _OPERATORS:
            return _comparison(column, kind, _OPERATORS[type(test)], test.value)
        # A long list is a hash set in Spark, where -0.0 is not 0.0.
        if isinstance(test, ds.In) and not isinstance(kind, T.FloatType | T.DoubleType):
            return f"{column} in ({', '.join(_literal(value, kind) for value in test.value)})"
        if type(test) in _PATTERNS and isinstance(kind, T.StringType):
            pattern = _PATTERNS[type(test)].format(re.sub("[%_!]", r"!\g<0>", test.value))
            return f"{column} like {_literal(pattern, kind)} escape '!'"
        raise _Inexact

    def _path(self, attribute: Sequence[str]) -> str:
        name, *members = attribute
        if name in self.added or "\0" in name:
            raise _Inexact
        path = None if self.are_features else _PLAIN_PATH.fullmatch(name)
        if path and self._selects(name, star=f"{path[1]}{path[2]}*"):
            return path[1] + ".".join(map(_quoted, [*(path[2] + path[3]).split("."), *members]))
        # An alias stands for its column only where it is alone. Before a dot, it would be a field of that name.
        if members:
            raise _Inexact
        return _quoted(name)

    def _selects(self, path: str, star: str) -> bool:
        """Whether the column that is called `path` holds that path, and is no alias that looks like one."""
        fields = [field.strip() for field in self.fields or ["*"]]
        may_be_alias = any(field.rstrip("\"'`").endswith(path) for field in fields)
        return path in fields or (star in fields and not may_be_alias)

    def _type(self, attribute: Sequence[str]) -> T.DataType:
        kind: T.DataType = self.schema
        for name in attribute:
            if not isinstance(kind, T.StructType) or name not in kind.names:
                raise _Inexact
            kind = kind[name].dataType
        return kind


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _comparison(column: str, kind: T.DataType, operator: str, value: Any) -> str:
    if not isinstance(kind, T.TimestampType):
        return f"{column} {operator} {_literal(value, kind)}"
    # Spark's microsecond stands for all the nanoseconds in it.
    start, end = _instant(value, 0), _instant(value, 1)
    return {
        "<": f"{column} < {start}",
        "<=": f"{column} < {end}",
        ">": f"{column} >= {end}",
        ">=": f"{column} >= {start}",
        "=": f"{column} >= {start} and {column} < {end}",
    }[operator]


def _instant(value: Any, microseconds: int) -> str:
    if not isinstance(value, datetime) or value.tzinfo is None:
        raise _Inexact
    try:
        return f"'{(value.astimezone(timezone.utc) + timedelta(microseconds=microseconds)).isoformat()}'"
    except OverflowError:
        raise _Inexact from None


def _may_meet_escapes(test: Any) -> bool:
    """A proto2 string may hold invalid bytes, which a condition sees as they are and Spark as `\\xNN`."""
    texts = [text or "" for text in (test.value if isinstance(test, ds.In) else [test.value])]
    if isinstance(test, ds.StringEndsWith | ds.StringContains) and re.match("[x0-9a-f]", texts[0]):
        return True
    if _OPERATORS.get(type(test), "=") != "=":
        # Such a byte and its escape both sort after every character that comes before the backslash.
        return any(character >= "\\" for character in texts[0])
    return any("\\" in text for text in texts)


def _literal(value: Any, kind: T.DataType) -> str:
    if value is None:
        raise _Inexact
    if isinstance(kind, T.BooleanType):
        return json.dumps(value)
    if isinstance(kind, T.IntegralType | T.DecimalType) and value == int(value):
        return str(int(value))
    if isinstance(kind, T.FloatType | T.DoubleType) and math.isfinite(value):
        return repr(float(value))
    # Spark puts U+FFFD in place of a literal's invalid bytes on its way here.
    if isinstance(kind, T.StringType) and "\ufffd" not in value:
        return json.dumps(value)
    if isinstance(kind, T.BinaryType):
        return f"'{value.hex()}'"
    if isinstance(kind, T.DateType):
        return f"'{value.isoformat()}'"
    raise _Inexact
