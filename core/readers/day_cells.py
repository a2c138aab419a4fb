"""The day of a row in a table of counts, which may be given as a week, a month or a year."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from .headers import DATE, simplified
from .scan import NOTHING


def day_sql(cells: Callable[[str], str], columns: Mapping[str, str]) -> str:
    """From the roles `time`, `month` and `year`. A longer period stands for its first day."""
    name, year = simplified(columns.get("time", "")), f"exact_id({cells(columns.get('year', ''))})"
    if not name:
        return (
            f"{year} || CASE WHEN strlen({year}) = 4 THEN '-01' ELSE '' END"
            if "year" in columns
            else NOTHING
        )
    day = f"exact_id({cells(columns['time'])})"
    day = f"regexp_replace({day}, '^({DATE}) +(-|–|to|au|al?|bis) +{DATE}$', '\\1')"  # a range
    if any(word in name for word in ("month", "mois", "mes", "monat")):  # Jan-22
        day = rf"regexp_replace({day}, '^(\pL+)\.?[- /''](\d\d)$', '\1 20\2')"
    is_week = any(word in name for word in ("week", "semaine", "semana", "woche"))
    if {"year", "month"} <= columns.keys() and not is_week:
        return f"{year} || ' ' || exact_id({cells(columns['month'])}) || ' ' || {day}"
    if "year" in columns:  # and a month or week of it
        day = rf"regexp_replace({day}, '^\pL+ ?(\d\d?)$', '\1')" if is_week else day  # W1
        day = rf"""CASE WHEN {day} SIMILAR TO '\d\d?' THEN {year} || '-' || lpad({day}, 2, '0')
            WHEN {day} SIMILAR TO '\pL+' THEN {day} || ' ' || {year} ELSE {day} END"""
    week = r"(\d{4})-?[Ww]?(\d\d)" if is_week else r"(\d{4})-?W(\d\d)"
    of_year, number = (f"regexp_extract({day}, '{week}', {n})::INTEGER" for n in (1, 2))
    monday = f"date_trunc('week', make_date({of_year}, 1, 4))::DATE + 7 * ({number} - 1)"
    return rf"""CASE WHEN {day} SIMILAR TO '{week}' THEN ({monday})::VARCHAR
        WHEN {day} SIMILAR TO '\d{{4}}(\d\d)?'
            THEN left({day}, 4) || '-' || rpad({day}[5:], 2, '01')
        ELSE {day} END"""
