"""Answers the fuzzer's questions with upb, one line of JSON for each. Bytes travel as base64."""

import json
import sys
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from google.protobuf.internal import api_implementation
from google.protobuf.message import DecodeError, Message
from records import message_class, read_records

MAX_RECORD_BYTES = 4096
MAX_ORIGINALS = 500


def originals(file: str, framing: str, compression: str) -> list[bytes]:
    """Short records from all over a corpus file."""
    records = [each for each in read_records(Path(file), framing, compression) if len(each) <= MAX_RECORD_BYTES]
    return records[:: len(records) // MAX_ORIGINALS + 1]


def rewritten(kind: type[Message], record: bytes) -> bytes | None:
    """What upb understood of a record, written again; `None` if it refuses the record."""
    message = kind()
    try:
        message.MergeFromString(record)
    except DecodeError:
        return None
    message.DiscardUnknownFields()
    return message.SerializePartialToString()


def answer(question: dict[str, Any]) -> list[bytes | None]:
    if "file" in question:
        return list(originals(question["file"], question["framing"], question["compression"]))
    kind = message_class(Path(question["schema"]), question["message"])
    return [rewritten(kind, b64decode(record)) for record in question["records"]]


if api_implementation.Type() != "upb":
    sys.exit("This Python's protobuf does not use upb.")
for line in sys.stdin:
    replies = [None if each is None else b64encode(each).decode() for each in answer(json.loads(line))]
    print(json.dumps(replies), flush=True)
