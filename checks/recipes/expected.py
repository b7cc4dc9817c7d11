"""The table of each recipe, in plain Python over upb's messages."""

from collections.abc import Iterable, Iterator
from typing import Any

from google.protobuf.message import Message

Row = dict[str, Any]


def spans(requests: list[Message]) -> Iterator[Row]:
    for resource in (each for request in requests for each in request.resource_spans):
        for span in (each for scope in resource.scope_spans for each in scope.spans):
            yield {
                "name": span.name,
                "start": span.start_time_unix_nano,
                "end": span.end_time_unix_nano,
                "method": _attribute(span.attributes, "http.method"),
                "service": _attribute(resource.resource.attributes, "service.name"),
            }


def stops(feeds: list[Message]) -> Iterator[Row]:
    for feed in feeds:
        nyct = feed.DESCRIPTOR.file.pool.FindExtensionByName("nyct_trip_descriptor")
        for update in (entity.trip_update for entity in feed.entity):
            for stop in update.stop_time_update:
                yield {
                    "stop_id": _optional(stop, "stop_id"),
                    "arrival": _optional(stop.arrival, "time"),
                    "trip_id": _optional(update.trip, "trip_id"),
                    "train_id": _optional(update.trip.Extensions[nyct], "train_id"),
                    "feed_time": _optional(feed.header, "timestamp"),
                }


def ftrace(traces: list[Message]) -> Iterator[Row]:
    for bundle in (packet.ftrace_events for trace in traces for packet in trace.packet):
        for event in bundle.event:
            yield {
                "cpu": _optional(bundle, "cpu"),
                "timestamp": _optional(event, "timestamp"),
                "kind": event.WhichOneof("event"),
            }


def features(examples: list[Message]) -> Iterator[Row]:
    names = {name for example in examples for name in example.features.feature}
    for example in examples:
        found = {name: each for name, each in example.features.feature.items() if each.WhichOneof("kind")}
        lists = {name: list(getattr(each, each.WhichOneof("kind")).value) for name, each in found.items()}
        yield dict.fromkeys(names) | lists


def _attribute(attributes: Iterable[Message], key: str) -> str | None:
    value = {each.key: each.value for each in attributes}.get(key)
    return None if value is None else _optional(value, "string_value")


def _optional(message: Message, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None
