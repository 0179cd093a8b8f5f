"""The tables and fields of GTFS Schedule (https://gtfs.org/documentation/schedule/reference/)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from fidelity.syntax.cells import ColumnCells
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Kind, Node, Number, Value, canonical_number

#: The fields that identify a row of each table.
KEYS = {
    "agency": ("agency_id",),
    "areas": ("area_id",),
    "attributions": ("attribution_id",),
    "booking_rules": ("booking_rule_id",),
    "calendar": ("service_id",),
    "calendar_dates": ("service_id", "date"),
    "directions": ("route_id", "direction_id"),
    "fare_attributes": ("fare_id",),
    "fare_leg_rules": ("network_id", "from_area_id", "to_area_id", "fare_product_id"),
    "fare_media": ("fare_media_id",),
    "fare_products": ("fare_product_id", "rider_category_id", "fare_media_id"),
    "fare_rules": ("fare_id", "route_id", "origin_id", "destination_id", "contains_id"),
    "fare_transfer_rules": ("from_leg_group_id", "to_leg_group_id", "fare_product_id"),
    "feed_info": (),
    "frequencies": ("trip_id", "start_time"),
    "levels": ("level_id",),
    "location_group_stops": ("location_group_id", "stop_id"),
    "location_groups": ("location_group_id",),
    "networks": ("network_id",),
    "pathways": ("pathway_id",),
    "rider_categories": ("rider_category_id",),
    "route_networks": ("route_id",),
    "routes": ("route_id",),
    "shapes": ("shape_id", "shape_pt_sequence"),
    "stop_areas": ("area_id", "stop_id"),
    "stop_times": ("trip_id", "stop_sequence"),
    "stops": ("stop_id",),
    "timeframes": ("timeframe_group_id", "start_time", "service_id"),
    "transfers": ("from_stop_id", "to_stop_id", "from_trip_id", "to_trip_id"),
    "translations": ("table_name", "field_name", "language", "record_id", "field_value"),
    "trips": ("trip_id",),
}

#: Fields that show a table whose file has no name, when they stand together.
SIGNS = {
    "agency": ("agency_name", "agency_timezone"),
    "calendar": ("service_id", "monday"),
    "calendar_dates": ("service_id", "exception_type"),
    "fare_attributes": ("fare_id", "currency_type"),
    "feed_info": ("feed_publisher_name",),
    "frequencies": ("trip_id", "headway_secs"),
    "pathways": ("pathway_id", "pathway_mode"),
    "routes": ("route_id", "route_type"),
    "shapes": ("shape_id", "shape_pt_lat"),
    "stop_times": ("trip_id", "stop_sequence"),
    "stops": ("stop_id", "stop_lat"),
    "transfers": ("from_stop_id", "transfer_type"),
    "trips": ("route_id", "service_id", "trip_id"),
    "fare_rules": ("fare_id", "route_id"),
}

#: For each thing that a row may name: the tables that define it, and the fields of other tables that refer to it.
TARGETS = {
    "stop": (
        ("stops",),
        "stop_times.stop_id stops.parent_station transfers.from_stop_id transfers.to_stop_id pathways.from_stop_id"
        " pathways.to_stop_id stop_areas.stop_id location_group_stops.stop_id",
    ),
    "trip": (
        ("trips",),
        "stop_times.trip_id frequencies.trip_id transfers.from_trip_id transfers.to_trip_id attributions.trip_id",
    ),
    "route": (
        ("routes",),
        "trips.route_id fare_rules.route_id transfers.from_route_id transfers.to_route_id attributions.route_id"
        " route_networks.route_id directions.route_id",
    ),
    "service": (("calendar", "calendar_dates"), "trips.service_id timeframes.service_id"),
    "shape": (("shapes",), "trips.shape_id"),
    "agency": (("agency",), "routes.agency_id fare_attributes.agency_id attributions.agency_id"),
    "fare": (("fare_attributes",), "fare_rules.fare_id"),
    "level": (("levels",), "stops.level_id"),
}
REFERRING = {thing: [tuple(each.split(".")) for each in fields.split()] for thing, (_, fields) in TARGETS.items()}
#: Each table and field that defines something or refers to it.
LINKING = {
    link
    for thing, (homes, _) in TARGETS.items()
    for link in (*REFERRING[thing], *((home, f"{thing}_id") for home in homes))
}

_ESSENTIAL = compiled(
    r"(?:(?:from|to)_)?(?:stop|trip|route)_id|(?:service|shape|fare|location|location_group)_id|parent_station"
    r"|stop_name|(?:.*_)?(?:time|window|timezone|date|sequence|lat|lon)|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|exception_type|headway_secs|price|amount|currency(?:_type)?"
)
_TIME = compiled(r"[0-9]:[0-9]{2}:[0-9]{2}")
_FIELD, _ESSENTIAL_FIELD = Kind("field"), Kind("field", "essential")


def _time(text: str) -> str:
    return "0" + text if len(text) == 7 and _TIME.match(text) else text


def _integer(text: str) -> str:
    return text.lstrip("0") or "0" if text.isdigit() else text


_TYPES: Sequence[tuple[str, Callable[[str], str | None]]] = (
    (r"(?:arrival|departure|start|end|prior_notice_(?:last|start))_time|.*_drop_off_window", _time),
    (r".*_(?:sequence|secs|duration|sort_order)|(?:min_transfer|traversal)_time", _integer),
    (r".*_(?:lat|lon)|shape_dist_traveled|price|amount|length|min_width|max_slope|level_index", canonical_number),
    (r"route_(?:text_)?color", str.upper),
)
_TYPED = compiled("|".join(f"({names})" for names, _ in _TYPES))


class Cells(ColumnCells):
    """A field has one type in all tables, so that those of an extension are read too."""

    __slots__ = ("_spell",)

    def __init__(self, name: str) -> None:
        typed = _TYPED.fullmatch(name)
        self._spell = _TYPES[typed.lastindex - 1][1] if typed and typed.lastindex else None
        self.kind = _ESSENTIAL_FIELD if _ESSENTIAL.fullmatch(name) else _FIELD
        self.form = Number if self._spell is canonical_number else Value
        self.name, self.title = name, None

    def read(self, text: str) -> Node:
        if self._spell and (meaning := self._spell(text)):
            return self.form(self.kind, text, NOWHERE, NOWHERE, self.name, meaning)
        return Value(self.kind, text, NOWHERE, NOWHERE, self.name)
