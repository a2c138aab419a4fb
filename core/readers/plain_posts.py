"""The layout of any plain table of messages, found from its column names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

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
PHONE = "phone"  # the platform of a table whose authors are phone numbers

VOCABULARY = Vocabulary(
    {
        "format": FORMAT_COLUMN,
        "post_id": "post_id tweet_id message_id status_id msg_id id_str id_string id _id uuid",
        "person": "person user_id author_id from_id sender_id account_id person_id user_id_str uid "
        "user author sender username screen_name user_screen_name from account "
        "auteur utilisateur expediteur autor usuario absender benutzer المرسل "
        "المستخدم author_name author_username user_username",
        "phone": "phone phone_number msisdn caller mobile *phone *phone_number *telefono *الهاتف",
        "handle": "username screen_name user_screen_name user_name handle",
        "time": "created_at datetime timestamp tweet_date time_utc timestamp_utc created posted_at "
        "posted published_at published sent_at received_at created_utc created_time timestamp_ms "
        "date_and_time date_heure horodatage fecha_hora data_hora zeitstempel date day fecha datum "
        "data jour التاريخ sent received time heure hora zeit الوقت start today submission_time "
        "*created_at *timestamp *datetime *date date* fecha* تاريخ*",
        "clock": "time time_of_day hour heure hora uhrzeit zeit الوقت",
        "utc_offset_min": "utc_offset_min",
        "lon": f"{LONGITUDES} *longitude geo_lon gps_lon location_lon *lng x",
        "lat": f"{LATITUDES} *latitude geo_lat gps_lat location_lat y",
        "lat_lon": "lat_lon lat_long lat_lng latitude_longitude geopoint gps gps_coordinates",
        "lon_lat": "lon_lat lng_lat wkt geom geometry.coordinates coordinates.coordinates geometry",
        "precision_km": "precision_km accuracy_km radius_km",
        "precision_m": "spatialerror precision_m accuracy_m accuracy *precision",
        "box": "bbox bounding_box place_bbox",
        "place_type": "place_type",
        "text": "full_text text tweet_text message_text post_text message content body tweet post "
        "sms msg texte contenu mensaje texto mensagem nachricht inhalt النص الرسالة نص_الرسالة "
        "текст сообщение messages raw_content message_body caption description description* "
        "details *text *message message* comment comments",
        "lang": "lang language tweet_lang langue idioma sprache اللغة",
        "platform": "platform",
        "client": "client app source",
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
_BIRTHDAY = re.compile("birth|naissance|nacimiento|nascimento|geburt|الميلاد", re.IGNORECASE)
_GUARDED = f"^'({FORMULA})"
_TYPICAL_RADIUS_KM = {"country": 500, "admin": 150, "city": 10}


def recognise_columns(cell: Cells, chosen: Mapping[str, str]) -> dict[str, str]:
    """Role to column. GeoJSON's `properties.` is no part of a name."""
    names = {
        column.removeprefix("properties."): column
        for column in cell.table.columns
        if column not in (*FROM_GEOMETRY, *chosen.values())
        and not _BIRTHDAY.search(column)
        and (column != "geometry" or cell.table.crs is None)
    }
    found = {role: names[name] for role, name in VOCABULARY.recognise(list(names)).items()}
    if "_uuid" in names and found.get("person") == "username":
        del found["person"]  # in KoBo, the enumerator
    if found.get("client", "").lower() == "source" and not {"lang", "followers"} & set(found):
        del found["client"]  # outside a platform's export, that may be the sender
    if "person" in found or "person" in chosen:
        found.pop("phone", None)
    if "lat" in chosen and chosen["lat"] == chosen.get("lon"):
        found["lat_lon"] = chosen["lat"]
    return found | dict(chosen)


def plain_layout(
    cell: Cells, columns: Mapping[str, str], as_they_are: Iterable[str] = _AS_THEY_ARE
) -> Roles:
    """`columns` maps each role to the column that has it."""

    path = cell.table.path  # our own CSV guards text against being run as a formula
    is_guarded = "format" in columns and path and ".csv" in map(str.lower, path.suffixes)

    def role(name: str) -> str:
        value = cell(columns.get(name, ""))
        if is_guarded and value != NOTHING:
            return f"regexp_replace({value}, {literal(_GUARDED)}, '\\1')"
        return value

    roles = {name: role(name) for name in as_they_are if name in columns}
    if "phone" in columns:
        roles |= {"person": role("phone"), "platform": f"'{PHONE}'"}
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
    typed = r"'(?i)^(\d\d?)(?:[.h]?(\d\d))?h? ?([ap]m)?$'"  # 14h, 14.30, 1430, 2pm
    minutes = f"right('00' || regexp_extract({clock}, {typed}, 2), 2)"
    on_a_clock = rf"""CASE WHEN regexp_matches({clock}, {typed})
        THEN regexp_replace({clock}, {typed}, '\1:' || {minutes} || '\3')
        ELSE regexp_replace({clock}, '^(\d\d?)(\d\d)(\d\d)$', '\1:\2:\3') END"""
    bare_day = f"regexp_replace({day}, '[T ]00:00:00$', '')"
    return rf"""CASE
        WHEN strlen({day}) <= 10 AND strlen({clock}) = 8 AND contains({clock}, ':')
            AND NOT {day} SIMILAR TO '\d{{9,}}' THEN {day} || ' ' || {clock}
        WHEN regexp_matches({clock}, '\d[-/.]\d+[-/.]\d+.*\d:\d\d|^\d{{9,}}$') THEN {clock}
        WHEN {clock} IS NULL OR NOT regexp_matches({clock}, '\pN') THEN {bare_day}
        WHEN regexp_matches({bare_day}, '\d:\d\d|^\d{{9,}}$') THEN {day}
        ELSE concat({bare_day}, ' ', {on_a_clock}) END"""


def _position(cell: Cells, columns: Mapping[str, str]) -> Roles:
    def number(role: str) -> str:
        return f"decimal_number({cell.typed(columns.get(role, ''))})"

    kinds = " ".join(f"WHEN '{kind}' THEN {km}" for kind, km in _TYPICAL_RADIUS_KM.items())
    precision = [
        number("precision_km"),
        f"{number('precision_m')} / 1000",
        f"CASE lower({cell(columns.get('place_type', ''))}) {kinds} END",
    ]
    if "lon" in columns and "lat" in columns and columns["lon"] != columns["lat"]:
        found = {axis: cell.typed(columns[axis]) for axis in ("lon", "lat")}
    elif "lat_lon" in columns or "lon_lat" in columns:
        text = cell(columns.get("lat_lon") or columns["lon_lat"])
        lon_first = "true" if "lat_lon" not in columns else f"{text} ILIKE 'point%'"
        found = {
            "lon": f"coordinate_pair({text})[CASE WHEN {lon_first} THEN 1 ELSE 2 END]",
            "lat": f"coordinate_pair({text})[CASE WHEN {lon_first} THEN 2 ELSE 1 END]",
        }
    elif isinstance(cell.table, JsonTable):
        found = {axis: cell(*keys) for axis, keys in _RARE_KEYS.items()}
    else:
        found = {}
    if cell.table.crs is not None:  # a layer's geometry outranks its attributes
        lon, lat, reach = map(cell.typed, FROM_GEOMETRY)
        found = {
            "lon": f"coalesce({lon}, longitude({found.get('lon', NOTHING)}))",
            "lat": f"coalesce({lat}, latitude({found.get('lat', NOTHING)}))",
        }
        precision.append(reach)
    return found | {"precision_km": f"coalesce({', '.join(precision)})"}
