"""The table of each recipe, in plain Python over upb's messages. Times and durations are in nanoseconds."""

import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from google.protobuf.message import Message

Row = dict[str, Any]

BILLION = 10**9
STATUS_CODE_ERROR = 2


def error_spans(requests: list[Message]) -> Iterator[Row]:
    for resource in (each for request in requests for each in request.resource_spans):
        for span in (each for scope in resource.scope_spans for each in scope.spans):
            if span.status.code != STATUS_CODE_ERROR:
                continue
            attributes = _texts(span.attributes)
            status = attributes.get("http.status_code")
            yield {
                "trace_id": span.trace_id.hex(),
                "span_id": span.span_id.hex(),
                "name": span.name,
                "service": _service(resource),
                "start": span.start_time_unix_nano,
                "duration": span.end_time_unix_nano - span.start_time_unix_nano,
                "http_status": None if status is None else int(status),
                "attributes": attributes,
            }


def logs(requests: list[Message]) -> Iterator[Row]:
    for resource in (each for request in requests for each in request.resource_logs):
        for log in (each for scope in resource.scope_logs for each in scope.log_records):
            yield {
                "time": log.time_unix_nano,
                "severity": log.severity_text,
                "service": _service(resource),
                "body": _text(log.body),
                "trace_id": log.trace_id.hex(),
                "attributes": _texts(log.attributes),
            }


def points(requests: list[Message]) -> Iterator[Row]:
    for resource in (each for request in requests for each in request.resource_metrics):
        for metric in (each for scope in resource.scope_metrics for each in scope.metrics):
            for point in metric.sum.data_points:
                yield {
                    "metric": metric.name,
                    "unit": metric.unit,
                    "time": point.time_unix_nano,
                    "value": float(getattr(point, point.WhichOneof("value"))),
                    "attributes": _texts(point.attributes),
                }


def arrivals(feeds: list[Message]) -> Iterator[Row]:
    for feed in feeds:
        nyct = feed.DESCRIPTOR.file.pool.FindExtensionByName("nyct_trip_descriptor")
        for update in (entity.trip_update for entity in feed.entity if entity.trip_update.trip.route_id == "6"):
            for stop in update.stop_time_update:
                yield {
                    "stop_id": _optional(stop, "stop_id"),
                    "arrival": stop.arrival.time * BILLION if stop.arrival.HasField("time") else None,
                    "trip_id": _optional(update.trip, "trip_id"),
                    "train_id": _optional(update.trip.Extensions[nyct], "train_id"),
                    "feed_time": feed.header.timestamp * BILLION,
                }


def switches(traces: list[Message]) -> Iterator[Row]:
    for bundle in (packet.ftrace_events for trace in traces for packet in trace.packet):
        for event in (each for each in bundle.event if each.HasField("sched_switch")):
            switch = event.sched_switch
            own = {field.name: _optional(switch, field.name) for field in switch.DESCRIPTOR.fields}
            yield {"cpu": _optional(bundle, "cpu"), "timestamp": _optional(event, "timestamp"), **own}


def scalars(events: list[Message]) -> Iterator[Row]:
    for event in events:
        for each in event.summary.value:
            if each.HasField("simple_value"):
                value = each.simple_value
            elif each.metadata.plugin_data.plugin_name == "scalars":
                (value,) = struct.unpack("<f", each.tensor.tensor_content)
            else:
                continue
            # A time that lies halfway between two nanoseconds goes to the later.
            time = int(Fraction(event.wall_time) * BILLION + Fraction(1, 2))
            yield {"time": time, "step": event.step, "tag": each.tag, "value": value}


def features(examples: list[Message]) -> Iterator[Row]:
    names = sorted({name for example in examples for name in example.features.feature})
    for example in examples:
        row: Row = dict.fromkeys(names)
        for name, feature in example.features.feature.items():
            if kind := feature.WhichOneof("kind"):
                (value,) = getattr(feature, kind).value
                row[name] = value.decode() if isinstance(value, bytes) else value
        yield row


def _service(holder: Message) -> str | None:
    values = {each.key: each.value for each in holder.resource.attributes}
    return _optional(values["service.name"], "string_value") if "service.name" in values else None


def _texts(attributes: Iterable[Message]) -> dict[str, str]:
    return {each.key: _text(each.value) for each in attributes}


def _text(value: Message) -> str:
    """The corpus has values of these kinds only, where a recipe reads them."""
    return {"string_value": value.string_value, "int_value": str(value.int_value)}[value.WhichOneof("value")]


def _optional(message: Message, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None
