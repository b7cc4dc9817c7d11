"""upb and TensorFlow as benchmark peers. Reads a JSON request a line, and answers each with a line of JSON."""

import json
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.internal import api_implementation
from google.protobuf.message import Message

Request = dict[str, Any]
Task = tuple[Callable[[], object], int]
"""What to time, and the digest of its result."""

MASK = 0xFFFFFFFF
INTEGER_TYPES = {FieldDescriptor.CPPTYPE_INT32, FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT32}
"""Long lists of these are summed in one call, which is much quicker."""


def read_batches(request: Request) -> list[bytes]:
    """Each batch is its records as field 1 of a wrapper message."""
    with open(request["batches"], "rb") as file:
        return [file.read(size) for size in request["sizes"]]


def wrapper_class(request: Request, as_bytes: bool = False) -> type[Message]:
    pool = descriptor_pool.DescriptorPool()
    with open(request["schema"], "rb") as file:
        for proto in descriptor_pb2.FileDescriptorSet.FromString(file.read()).file:
            pool.Add(proto)
    record = pool.FindMessageTypeByName(request["message"])
    wrapper = descriptor_pb2.FileDescriptorProto(name="wrapper.proto", dependency=[record.file.name])
    field = wrapper.message_type.add(name="Wrapper").field.add(name="records", number=1)
    field.label = field.LABEL_REPEATED
    field.type = field.TYPE_BYTES if as_bytes else field.TYPE_MESSAGE
    if not as_bytes:
        field.type_name = f".{record.full_name}"
    pool.Add(wrapper)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Wrapper"))


def leaf_digest(value: object) -> int:
    """The same sum as digest.ts takes."""
    if isinstance(value, Message):
        return sum(map(leaf_digest, leaves(value)))
    if isinstance(value, str):
        return len(value.encode())
    if isinstance(value, bytes):
        return len(value)
    if isinstance(value, float):
        return int(struct.unpack("<I", struct.pack("<f", value))[0])
    return value if isinstance(value, int) and not isinstance(value, bool) else 0


def leaves(message: Message) -> Iterator[object]:
    for field, value in message.ListFields():
        if field.message_type and field.message_type.GetOptions().map_entry:
            yield from value.keys()
            yield from value.values()
        elif field.label == FieldDescriptor.LABEL_REPEATED and field.cpp_type in INTEGER_TYPES:
            yield sum(value)
        elif field.label == FieldDescriptor.LABEL_REPEATED:
            yield from value
        else:
            yield value


def upb(request: Request) -> Task:
    assert api_implementation.Type() == "upb"
    parse = wrapper_class(request).FromString
    batches = read_batches(request)

    def run() -> None:
        for batch in batches:
            parse(batch)

    return run, sum(leaf_digest(parse(batch)) for batch in batches)


def tensorflow(request: Request) -> Task:
    """Runs the op in a tf.function on ready-made tensors, on one thread."""
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    split = wrapper_class(request, as_bytes=True).FromString
    inputs = [(tf.constant(list(split(batch).records)),) for batch in read_batches(request)]
    names, dtypes = request["fieldNames"], [tf.as_dtype(dtype) for dtype in request["outputTypes"]]
    attributes = {"message_type": request["message"], "field_names": names, "descriptor_source": request["schema"]}

    def decode(records: Any) -> Any:
        return tf.io.decode_proto(records, output_types=dtypes, **attributes)

    def encode(sizes: Any, values: Any) -> Any:
        return tf.io.encode_proto(sizes, values, **attributes)

    def parse_example(records: Any) -> Any:
        features = {
            name: tf.io.RaggedFeature(dtype, row_splits_dtype=tf.int32)
            for name, dtype in zip(names, dtypes, strict=True)
        }
        return [ragged.values for ragged in tf.io.parse_example(records, features).values()]

    def tensor_digest(tensor: Any) -> int:
        array = tensor.numpy().ravel()
        if tensor.dtype == tf.string:
            return sum(map(len, array))
        if tensor.dtype.is_floating:
            array = array.astype("float32").view("uint32")
        return 0 if tensor.dtype == tf.bool else int(array.astype("uint64").sum())

    if request["op"] == "encode":
        inputs = [tuple(decode(*arguments)) for arguments in inputs]
    op = tf.function(
        {"decode": decode, "encode": encode, "example": parse_example}[request["op"]], reduce_retracing=True
    )

    def run() -> None:
        for arguments in inputs:
            op(*arguments)

    return run, sum(tensor_digest(tensor) for arguments in inputs for tensor in tf.nest.flatten(op(*arguments)))


def main() -> None:
    run: Callable[[], object] = list
    for line in sys.stdin:
        request = json.loads(line)
        if request["do"] == "time":
            start = time.perf_counter()
            run()
            answer = time.perf_counter() - start
        else:
            run, digest = {"upb": upb, "tensorflow": tensorflow}[request["do"]](request)
            answer = digest & MASK
        print(json.dumps(answer), flush=True)


main()
