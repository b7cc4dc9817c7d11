"""Reads a corpus file's schema and records without wirecol."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message


def message_class(schema: Path, name: str) -> type[Message]:
    pool = descriptor_pool.DescriptorPool()
    files = descriptor_pb2.FileDescriptorSet.FromString(schema.read_bytes()).file
    message_factory.GetMessages(files, pool)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def read_records(file: Path, framing: str, compression: str) -> list[bytes]:
    data = file.read_bytes()
    if compression == "gzip":
        data = gzip.decompress(data)
    if framing == "message":
        return [data]
    if framing.startswith("field:"):
        return list(_occurrences(data, int(framing.removeprefix("field:"))))
    return list({"delimited": _delimited, "tfrecord": _tfrecords}[framing](data))


def to_delimited(records: list[bytes]) -> bytes:
    out = bytearray()
    for record in records:
        length = len(record)
        while length > 127:
            out.append(length & 127 | 128)
            length >>= 7
        out.append(length)
        out += record
    return bytes(out)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] > 127:
        value |= (data[at] & 127) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1


def _delimited(data: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        length, at = _varint(data, at)
        yield data[at : at + length]
        at += length


def _tfrecords(data: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        length = int.from_bytes(data[at : at + 8], "little")
        yield data[at + 12 : at + 12 + length]
        at += 16 + length


def _occurrences(data: bytes, number: int) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        if tag & 7 in (1, 5):
            at += 8 if tag & 7 == 1 else 4
            continue
        value, at = _varint(data, at)
        if tag & 7 == 2:
            if tag >> 3 == number:
                yield data[at : at + value]
            at += value
