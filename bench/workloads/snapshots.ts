import { generated, type Workload } from "./workload.ts";

/** The part of GTFS-realtime that a feed of vehicle positions uses, with the standard's names and numbers. */
const PROTO = `syntax = "proto2"; package transit_realtime;
message FeedMessage { required FeedHeader header = 1; repeated FeedEntity entity = 2; }
message FeedHeader { required string gtfs_realtime_version = 1; optional uint64 timestamp = 3; }
message FeedEntity { required string id = 1; optional VehiclePosition vehicle = 4; }
message VehiclePosition {
  optional TripDescriptor trip = 1; optional Position position = 2; optional uint32 current_stop_sequence = 3;
  optional uint64 timestamp = 5; optional string stop_id = 7; optional VehicleDescriptor vehicle = 8;
}
message TripDescriptor {
  optional string trip_id = 1; optional string start_date = 3; optional string route_id = 5; optional uint32 direction_id = 6;
}
message Position { required float latitude = 1; required float longitude = 2; optional float bearing = 3; }
message VehicleDescriptor { optional string id = 1; optional string label = 2; }`;

const START = 1_800_000_000;
const SECONDS_APART = 30;
/** How many snapshots a trip lasts, and how many lie between two stops. */
const [TRIP, HOP] = [120, 4];

/** A feed of `vehicles` moving vehicles, fetched `count` times. */
export function snapshots(count: number, vehicles: number): Workload {
  return generated(
    `${count.toLocaleString("en-US")} GTFS snapshots of ${vehicles} vehicles`,
    PROTO,
    "transit_realtime.FeedMessage",
    (random, index) => {
      const timestamp = START + index * SECONDS_APART;
      const entity = random.list(vehicles, vehicles, (bus) => {
        const age = index + 7 * bus;
        const [trip, stop] = [Math.floor(age / TRIP), Math.floor((age % TRIP) / HOP)];
        const vehicle = {
          trip: {
            trip_id: `${60_000_000 + 1000 * trip + bus}`,
            start_date: new Date(timestamp * 1000).toISOString().slice(0, 10).replaceAll("-", ""),
            route_id: `${1 + (bus % 17)}`,
            direction_id: trip % 2,
          },
          position: {
            latitude: 42.2 + random.double(0.3),
            longitude: -71.2 + random.double(0.3),
            bearing: random.between(0, 359),
          },
          current_stop_sequence: stop + 1,
          timestamp: timestamp - random.between(0, SECONDS_APART),
          stop_id: `${1000 + 40 * (bus % 17) + stop}`,
          vehicle: { id: `y${1700 + bus}`, label: `${1700 + bus}` },
        };
        return { id: `y${1700 + bus}`, vehicle };
      });
      return { header: { gtfs_realtime_version: "2.0", timestamp }, entity };
    },
    Infinity,
    count,
  );
}
