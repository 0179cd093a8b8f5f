"""KML's elements. Those of Google's extension are among them, as they are in KML 2.3."""

from __future__ import annotations

from dataclasses import replace

from fidelity.syntax.data import canonical_moment
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.vocabulary import PROSE, SCHEMA_LOCATION, Field, Rule, Vocabulary, double, numbers
from fidelity.tree.kinds import Importance

GX = "http://www.google.com/kml/ext/2.2"
CONTAINERS = ("kml", "Document", "Folder")
FEATURES = ("Placemark", "GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink")

_FLAGS = {"0": "0", "false": "0", "1": "1", "true": "1"}
_COLOUR = compiled(r"#?+[0-9a-fA-F]{8}")


def _flag(text: str) -> str:
    return _FLAGS.get(text.strip(), text.strip())


def _numbers(text: str) -> str:
    return double(text) or numbers(text) or text.strip()


def _colour(text: str) -> str:
    return text.strip().lower() if _COLOUR.fullmatch(text.strip()) else text.strip()


def _moment(text: str) -> str:
    return canonical_moment(text.strip()) or text.strip()


def _number(importance: Importance = "ordinary", default: str | None = None) -> Rule:
    return Rule(text=Field(importance, _numbers, default, numeric=True))


def _each(names: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


def _within(parents: str, rules: dict[str, Rule]) -> dict[str, Rule]:
    return {f"{parent}/{name}": rule for parent in parents.split() for name, rule in rules.items()}


_FIELDS = Rule(order="by name", key=("id",))
_CONTAINER = Rule(order="free", key=("name", "id"))
_FEATURE = Rule(order="by name", key=("name", "id"), record=True)
COORDINATES = Rule(text=Field("essential"))
#: Text that may be HTML.
BALLOON = Rule(text=PROSE)
DATUM = Rule(text=Field(), order="by name", key=("name",))
SCHEMA_DATA = Rule(order="free", title=False)

_WORD = Rule(text=Field(spell=str.strip))
_FLAG = Rule(text=Field(spell=_flag))
_OFF = Rule(text=Field(spell=_flag, default="0"))
_CLAMPED = Rule(text=Field(spell=str.strip, default="clampToGround"))
_SETTING = Field(spell=_numbers, numeric=True)
_UNTITLED = Rule(order="by name", title=False)

KML = Vocabulary(
    {
        "kml": Rule(SCHEMA_LOCATION, order="free", title=False),
        "kml/Document": replace(_CONTAINER, title=False, key=()),
        **_each("Document Folder", _CONTAINER),
        **dict.fromkeys((*FEATURES, "Tour"), _FEATURE),
        "name": Rule(text=Field("essential", prose=True)),
        **_each("description text linkDescription", BALLOON),
        **_each("address phoneNumber snippet Snippet displayName", Rule(text=PROSE)),
        "ExtendedData": Rule(order="free", title=False),
        "SchemaData": SCHEMA_DATA,
        **_each("Data SimpleData", DATUM),
        "Schema": Rule(key=("id", "name")),
        "SimpleField": Rule(key=("name",)),
        "SimpleArrayData": Rule(key=("name",), order="by name"),
        **_each("Point LineString Polygon Model Track MultiTrack", replace(_FIELDS, importance="essential")),
        "MultiGeometry": Rule(importance="essential"),
        "LinearRing": replace(_UNTITLED, importance="essential"),
        **_each("outerBoundaryIs innerBoundaryIs", Rule(importance="essential")),
        "coordinates": COORDINATES,
        **_each("coord north south east west", _number("essential")),
        **_within("Location", _each("longitude latitude altitude", _number("essential"))),
        **_each("Style IconStyle LabelStyle LineStyle PolyStyle BalloonStyle ListStyle ItemIcon Pair", _FIELDS),
        **_each("LookAt Camera Icon Link Url Region Lod LatLonBox LatLonAltBox Location Orientation Scale", _FIELDS),
        **_each("TimeStamp TimeSpan Alias ViewVolume ImagePyramid FlyTo", _FIELDS),
        "StyleMap": replace(_FIELDS, order="free"),
        "StyleMap/Pair": replace(_FIELDS, key=("key",)),
        **_each("hotSpot overlayXY screenXY rotationXY size", Rule({"x": _SETTING, "y": _SETTING})),
        **_each("longitude latitude altitude heading tilt roll range rotation scale width x y z", _number()),
        **_each("drawOrder minAltitude maxAltitude minLodPixels maxLodPixels minFadeExtent maxFadeExtent", _number()),
        **_each("refreshInterval viewRefreshTime viewBoundScale duration angles", _number()),
        **_each("leftFov rightFov bottomFov topFov near horizFov tileSize maxWidth maxHeight", _number()),
        **_each("minRefreshPeriod maxSessionLength maxSnippetLines altitudeOffset delayedStart", _number()),
        **_each("outerWidth physicalWidth rank w h", _number()),
        **_each("interpolate balloonVisibility labelVisibility", _FLAG),
        **_each("color bgColor textColor outerColor", Rule(text=Field(spell=_colour))),
        **_each("when begin end", Rule(text=Field(spell=_moment))),
        **_each("visibility open extrude tessellate fill outline refreshVisibility flyToView", _FLAG),
        **_each("styleUrl href key altitudeMode colorMode refreshMode viewRefreshMode", _WORD),
        # A style has no defaults here, since its values override those of another.
        **_within(
            " ".join(("Document", "Folder", *FEATURES)),
            {"visibility": Rule(text=Field(spell=_flag, default="1")), "open": _OFF},
        ),
        **_within(
            "Point LineString LinearRing Polygon", {**_each("extrude tessellate", _OFF), "altitudeMode": _CLAMPED}
        ),
        **_within("LookAt Camera", {**_each("altitude heading tilt", _number(default="0")), "altitudeMode": _CLAMPED}),
        # There a default overrides what the target had, and each step builds on the last.
        "Update": Rule(within=Rule(text=Field(), generic=True)),
    }
)
