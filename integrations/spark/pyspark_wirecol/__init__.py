"""Protocol Buffers in PySpark, decoded by the wirecol command on the executors."""

from .command import WirecolError
from .function import from_protobuf
from .source import DefaultSource

# Spark registers the `DefaultSource` of every installed package whose name starts with `pyspark_`.
__all__ = ["DefaultSource", "WirecolError", "from_protobuf"]
