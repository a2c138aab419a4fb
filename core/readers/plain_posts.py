"""The layout of any plain table of messages, found from its column names."""

from __future__ import annotations

from collections.abc import Mapping

from ..sql import literal
from ..tables import FORMAT_COLUMN
from ..writers import FORMULA
from .documents import JsonTable
from .headers import Vocabulary
from .platforms import Roles
from .positions import FROM_GEOMETRY
from .scan import NOTHING, Cells

LONGITUDES = "lon longitude lng long lon_dd lon_deg longitud lange langengrad خط_الطول"
LATITUDES = "lat latitude lat_dd lat_deg latitud breite breitengrad خط_العرض"

VOCABULARY = Vocabulary(
    {
        "format": FORMAT_COLUMN,
        "post_id": "post_id tweet_id message_id status_id msg_id id_str id_string id _id uuid",
        "person": "person user_id author_id from_id sender_id account_id person_id user_id_str uid "
        "user author sender username screen_name user_screen_name from account phone phone_number "
        "msisdn caller auteur utilisateur expediteur autor usuario absender benutzer المرسل "
        "المستخدم author_name author_username user_username",
        "handle": "username screen_name user_screen_name user_name handle",
        "time": "created_at datetime timestamp tweet_date time_utc timestamp_utc created posted_at "
        "posted published_at published sent_at received_at created_utc created_time timestamp_ms "
        "date_and_time date_heure horodatage fecha_hora data_hora zeitstempel date day fecha datum "
        "data jour التاريخ sent received submission_time time heure hora zeit الوقت start "
        "*created_at *timestamp *datetime *date",
        "clock": "time time_of_day hour heure hora uhrzeit zeit الوقت",
        "utc_offset_min": "utc_offset_min",
        "lon": f"{LONGITUDES} *longitude geo_lon gps_lon location_lon *lng x",
        "lat": f"{LATITUDES} *latitude geo_lat gps_lat location_lat y",
        "lat_lon": "lat_lon lat_long lat_lng latitude_longitude geopoint gps gps_coordinates",
        "lon_lat": "lon_lat lng_lat wkt geom geometry.coordinates coordinates.coordinates geometry",
        "precision_km": "precision_km accuracy_km radius_km",
        "precision_m": "spatialerror precision_m accuracy_m accuracy gps_precision",
        "box": "bbox bounding_box place_bbox",
        "place_type": "place_type",
        "text": "full_text text tweet_text message_text post_text message content body tweet post "
        "sms msg texte contenu mensaje texto mensagem nachricht inhalt النص الرسالة نص_الرسالة "
        "текст сообщение messages raw_content message_body caption comment comments description "
        "*text *message",
        "lang": "lang language tweet_lang langue idioma sprache اللغة",
        "platform": "platform",
        "client": "client source app",
        "mentions": "mentions",
        "repost_of": "repost_of retweeted_id retweet_id retweeted_status_id",
        "repost_of_person": "repost_of_person retweeted_user_id",
        "place": "place place_name",
        "profile_place": "profile_place user_location author_location",
        "profile_lang": "profile_lang user_lang",
        "followers": "followers followers_count user_followers user_followers_count",
        "following": "following friends following_count friends_count user_friends",
    }
)

# Roles that the first records of a JSON file may happen to lack.
_RARE_KEYS = {"lon": ("lon", "lng", "longitude"), "lat": ("lat", "latitude")}
_AS_THEY_ARE = (
    "format post_id person handle utc_offset_min box text lang platform client repost_of "
    "repost_of_person place profile_place profile_lang followers following"
).split()
_GUARDED = f"^'({FORMULA})"
_TYPICAL_RADIUS_KM = {"country": 500, "admin": 150, "city": 10}


def recognise_columns(cell: Cells, chosen: Mapping[str, str]) -> dict[str, str]:
    """Role to column. GeoJSON's `properties.` is no part of a name."""
    names = {
        column.removeprefix("properties."): column
        for column in cell.table.columns
        if column not in (*FROM_GEOMETRY, *chosen.values())
        and (column != "geometry" or cell.table.crs is None)
    }
    found = {role: names[name] for role, name in VOCABULARY.recognise(list(names)).items()}
    return found | dict(chosen)


def plain_layout(cell: Cells, columns: Mapping[str, str]) -> Roles:
    """`columns` maps each role to the column that has it."""

    path = cell.table.path  # our own CSV guards text against being run as a formula
    is_guarded = "format" in columns and path and ".csv" in map(str.lower, path.suffixes)

    def role(name: str) -> str:
        value = cell(columns.get(name, ""))
        if is_guarded and value != NOTHING:
            return f"regexp_replace({value}, {literal(_GUARDED)}, '\\1')"
        return value

    roles = {name: role(name) for name in _AS_THEY_ARE if name in columns}
    if "time" in columns:
        roles["time"] = _time(cell(columns["time"]), cell(columns.get("clock", "")))
    if "mentions" in columns:
        roles["mentions"] = rf"regexp_extract_all({role('mentions')}, '[\pL\pN_][^\s,;\]''\x22]*')"
    if "spatialerror" in columns.get("precision_m", "").lower():  # the Harvard geotweet archive
        roles |= {"platform": "'twitter'", "client": f"without_tags({role('client')})"}
    return roles | _position(cell, columns)


def _time(day: str, clock: str) -> str:
    """A `time` column beside a date column holds either the time of day or all of it."""
    if clock == NOTHING:
        return day
    return rf"""CASE WHEN regexp_matches({clock}, '^\d\d?[:h]\d\d')
        THEN regexp_replace({day}, '[T ]00:00:00$', '') || ' ' || {clock}
        WHEN regexp_matches({clock}, '\d\d:\d\d') THEN {clock} ELSE coalesce({day}, {clock}) END"""


def _position(cell: Cells, columns: Mapping[str, str]) -> Roles:
    def number(role: str) -> str:
        return f"decimal_number({cell.typed(columns.get(role, ''))})"

    kinds = " ".join(f"WHEN '{kind}' THEN {km}" for kind, km in _TYPICAL_RADIUS_KM.items())
    precision = [
        number("precision_km"),
        f"{number('precision_m')} / 1000",
        f"CASE lower({cell(columns.get('place_type', ''))}) {kinds} END",
    ]
    if "lon" in columns and "lat" in columns:
        found = {axis: cell.typed(columns[axis]) for axis in ("lon", "lat")}
    elif "lat_lon" in columns or "lon_lat" in columns:
        order = "lon_lat" if "lon_lat" in columns else "lat_lon"
        pair = f"numbers_in({cell(columns[order])})"
        found = {axis: f"{pair}[{n}]" for n, axis in enumerate(order.split("_"), 1)}
    elif isinstance(cell.table, JsonTable):
        found = {axis: cell(*keys) for axis, keys in _RARE_KEYS.items()}
    else:
        found = {}
    if cell.table.crs is not None:  # a layer's geometry outranks its attributes
        lon, lat, reach = map(cell.typed, FROM_GEOMETRY)
        found = {
            "lon": f"coalesce({lon}, coordinate({found.get('lon', NOTHING)}))",
            "lat": f"coalesce({lat}, coordinate({found.get('lat', NOTHING)}))",
        }
        precision.append(reach)
    return found | {"precision_km": f"coalesce({', '.join(precision)})"}
