"""Runs a JSON list of SQL statements in DuckDB, and answers each with its rows or its error."""

import json
import sys

import duckdb

DATA_ERRORS = (duckdb.ConversionException, duckdb.OutOfRangeException, duckdb.InvalidInputException)


def answer(connection: duckdb.DuckDBPyConnection, statement: str) -> dict[str, object]:
    try:
        return {"rows": connection.execute(statement).fetchall()}
    except duckdb.Error as error:
        return {"error": str(error), "isData": isinstance(error, DATA_ERRORS)}


def main() -> None:
    connection = duckdb.connect(config={"threads": 1})
    # The optimizer would remove casts that fail, and evaluate operands for rows that are not asked for.
    connection.execute("PRAGMA disable_optimizer")
    json.dump([answer(connection, statement) for statement in json.load(sys.stdin)], sys.stdout)


if __name__ == "__main__":
    main()
