"""GTFS-realtime snapshots from a .tar.gz to Parquet, as one would write it with tarfile, upb and pyarrow."""

import sys
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.internal import api_implementation

ROW_GROUP = 100_000
SCHEMA = pa.schema(
    {
        "feed_time": pa.uint64(),
        "id": pa.string(),
        "trip_id": pa.string(),
        "route_id": pa.string(),
        "latitude": pa.float32(),
        "longitude": pa.float32(),
        "bearing": pa.float32(),
        "stop_id": pa.string(),
        "timestamp": pa.uint64(),
    }
)


def main(archive: str, descriptors: str, output: str) -> None:
    assert api_implementation.Type() == "upb"
    with open(descriptors, "rb") as file:
        files = descriptor_pb2.FileDescriptorSet.FromString(file.read()).file
    parse = message_factory.GetMessages(list(files))["transit_realtime.FeedMessage"].FromString
    columns: list[list[object]] = [[] for _ in SCHEMA]
    feed_time, ids, trip_id, route_id, latitude, longitude, bearing, stop_id, timestamp = columns

    with tarfile.open(archive, "r:gz") as members, pq.ParquetWriter(output, SCHEMA) as writer:

        def flush() -> None:
            writer.write_table(pa.table(columns, schema=SCHEMA))
            for column in columns:
                column.clear()

        for member in members:
            content = members.extractfile(member)
            if content is None:
                continue
            feed = parse(content.read())
            feed_time += [feed.header.timestamp] * len(feed.entity)
            # It does not test for presence, which would be slower. Every field is there in this feed.
            for entity in feed.entity:
                vehicle = entity.vehicle
                trip, position = vehicle.trip, vehicle.position
                ids.append(entity.id)
                trip_id.append(trip.trip_id)
                route_id.append(trip.route_id)
                latitude.append(position.latitude)
                longitude.append(position.longitude)
                bearing.append(position.bearing)
                stop_id.append(vehicle.stop_id)
                timestamp.append(vehicle.timestamp)
            if len(ids) >= ROW_GROUP:
                flush()
        flush()


main(*sys.argv[1:])
