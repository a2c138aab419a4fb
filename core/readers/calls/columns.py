"""The names under which the columns of call records and tower sheets are known."""

from __future__ import annotations

import re

from ..headers import Vocabulary, is_dated, simplified
from ..plain_posts import VOCABULARY as POSTS
from ..platforms import recognise_platform
from ..raw import RawTable
from ..regions import P_CODES

_CELLS = (
    "cell_id location_id antenna_id tower_id cell ci cid cgi cell_key cellule id_cellule "
    "antenna antenne id_antenne antena id_antena celda id_celda tower mast_id mast bts_id bts "
    "cell_tower cell_tower_id first_cell_id site_id site_code site id_site sector_id"
)
_AREAS = "lac tac area area_code lac_id location_area_code"
_REGIONS = (
    f"region region_code region_id nuts_id {P_CODES} pcode district_code district_id district "
    "admin3 adm3 admin2 adm2 adm2_en adm2_name commune county municipality admin1 adm1 adm1_en "
    "adm1_name province department departement governorate region_name district_name distrito"
)
_POSITION = {
    role: POSTS.spellings[role]
    for role in ("lon", "lat", "lat_lon", "lon_lat", "precision_km", "precision_m", "place_type")
}

CALLS = Vocabulary(
    {
        "format": POSTS.spellings["format"],
        "utc_offset_min": "utc_offset_min",
        "person": "person msisdn subscriber subscriber_id user_msisdn served_msisdn hashed_msisdn "
        "msisdn_hash caller_id caller_msisdn caller calling_number calling_party a_party a_number "
        "a_msisdn imsi numero abonne id_abonne appelant abonado customer_id device_id sim_id "
        f"{POSTS.spellings['person']} {POSTS.spellings['phone']} imei",
        "other": "recipient_id recipient callee_id callee_msisdn callee called_number called_party "
        "b_party b_number b_msisdn receiver_id receiver appele",
        "time": "start_time call_datetime call_date event_datetime event_date event_time "
        f"call_start date_appel {POSTS.spellings['time']} call_time",
        "clock": f"call_time event_time {POSTS.spellings['clock']}",
        "other_cell": "recipient_antenna recipient_cell recipient_cell_id recipient_tower "
        "callee_antenna callee_cell callee_cell_id callee_tower site_id_callee called_cell b_cell "
        "b_cell_id receiver_antenna receiver_cell",
        "cell": "caller_antenna caller_cell caller_cell_id caller_tower site_id_caller "
        f"calling_cell a_cell a_cell_id {_CELLS} *cell_id",
        "area": _AREAS,
        "region": _REGIONS,
        "place": "location loc place lieu localite ubicacion",  # a tower or a region
        **_POSITION,
    },
    is_dated,
)

TOWERS = Vocabulary(
    {
        "cell": f"{_CELLS} id location code *cell_id",
        "area": _AREAS,
        "mcc": "mcc",
        "net": "net mnc",
        "region": _REGIONS,
        "time": "date_of_first_service first_service start_date valid_from",
        **_POSITION,
    },
    lambda row: len(row) == 14 and row[0] in ("GSM", "UMTS", "LTE", "NR", "CDMA"),
)
OPENCELLID = ("radio", "mcc", "net", "area", "cell", "unit", "lon", "lat")  # it may have no header

_SUBSCRIBER = re.compile(
    "msisdn|imsi|imei|subscriber|call|phone|mobile|abon|appel|party|number|numero|sim"
)


def is_call_records(table: RawTable) -> bool:
    """As opposed to posts, which have a text, and to points, which have no phone behind them."""
    if "text" in POSTS.recognise(table.columns) or recognise_platform(table.columns):
        return False
    found = CALLS.recognise(table.columns)
    has_phone = bool(_SUBSCRIBER.search(simplified(found.get("person", ""))))
    has_towers = "cell" in found and bool("person" in found or table.find("correspondent_id"))
    return "time" in found and (has_phone or has_towers or "format" in found)
