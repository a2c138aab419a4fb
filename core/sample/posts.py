"""Twelve weeks of simulated posts along a route from the Aegean to Bavaria.

It holds what misleads a plain hot spot map: large cities, a tireless account, a copied message
and posts placed at the middle of a country.
"""

from __future__ import annotations

import csv
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

FIRST_DAY = datetime(2030, 8, 5)  # a Monday, in a year that nobody takes for a record
WEEKS = 12
USUAL_SHARE = 0.02

# Longitude, latitude, language, posts a week
TOWNS = {
    "Istanbul": (28.98, 41.02, "tr", 1800),
    "Izmir": (27.16, 38.42, "tr", 600),
    "Athens": (23.73, 38.00, "el", 1100),
    "Thessaloniki": (22.95, 40.66, "el", 400),
    "Skopje": (21.43, 42.00, "en", 250),
    "Sofia": (23.32, 42.70, "en", 450),
    "Niš": (21.90, 43.32, "sr", 150),
    "Belgrade": (20.46, 44.81, "sr", 650),
    "Sarajevo": (18.41, 43.86, "sr", 200),
    "Zagreb": (15.98, 45.81, "hr", 400),
    "Ljubljana": (14.51, 46.06, "en", 200),
    "Budapest": (19.04, 47.50, "hu", 900),
    "Graz": (15.44, 47.07, "de", 200),
    "Vienna": (16.37, 48.21, "de", 950),
    "Munich": (11.58, 48.14, "de", 800),
}
# Longitude, latitude, language, first and last week, witnesses a week at the start and at the end
CROSSINGS = {
    "Mytilene": (26.52, 39.12, "el", 0, 11, 30, 110),
    "Idomeni": (22.51, 41.12, "el", 1, 11, 35, 60),
    "Preševo": (21.65, 42.31, "sr", 3, 11, 25, 50),
    "Röszke": (20.03, 46.19, "hu", 3, 6, 40, 90),
    "Nickelsdorf": (17.07, 47.94, "de", 4, 7, 50, 60),
    "Tovarnik": (19.15, 45.17, "hr", 7, 11, 70, 80),
    "Spielfeld": (15.64, 46.70, "de", 10, 11, 45, 85),
    "Passau": (13.46, 48.57, "de", 11, 11, 55, 55),
}
_ON_TOPIC = {
    "en": ("Refugees arriving", "Migrants at the border crossing", "Refugees seeking asylum"),
    "de": (
        "Flüchtlinge warten",
        "Viele Geflüchtete am Grenzübergang",
        "#RefugeesWelcome, Flüchtlinge",
    ),
    "hu": ("Menekültek várakoznak", "Sok menekült a határzárnál"),
    "sr": ("Избеглице чекају", "Migranti i izbeglice stižu"),
    "hr": ("Izbjeglice čekaju", "Migranti i izbjeglice stižu"),
    "el": ("Πρόσφυγες περιμένουν", "Πρόσφυγες και μετανάστες έφτασαν"),
    "tr": ("Mülteciler bekliyor", "Göçmenler ve mülteciler yolda"),
    "ar": ("وصول اللاجئين", "لاجئون عند المعبر الحدودي"),
}
_OFF_TOPIC = ("Coffee", "Football tonight", "Traffic again", "What a sunset", "Back to work")

Post = tuple[
    str, int, float, float, float, str, str
]  # author, week, lon, lat, precision, lang, text


def write_sample_posts(path: Path, seed: int = 1) -> None:
    rng = np.random.default_rng(seed)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "user", "time", "lon", "lat", "precision_km", "lang", "text"])
        for number, (author, week, lon, lat, *rest) in enumerate(_posts(rng), 1):
            time = FIRST_DAY + timedelta(weeks=week, seconds=int(rng.integers(7 * 86_400)))
            writer.writerow([f"sim{number}", author, f"{time}Z", f"{lon:.4f}", f"{lat:.4f}", *rest])


def _posts(rng: np.random.Generator) -> Iterator[Post]:
    def text(lang: str, is_on_topic: bool) -> str:
        phrases = _ON_TOPIC[lang] if is_on_topic else _OFF_TOPIC
        return f"{phrases[rng.integers(len(phrases))]} (simulated {rng.integers(10**6)})"

    def crowd(
        name: str,
        week: int,
        at: tuple[float, float],
        spread: float,
        lang: str,
        posts: int,
        share: float,
    ) -> Iterator[Post]:
        for lon, lat in rng.normal(at, (1.4 * spread, spread), (rng.poisson(posts), 2)):
            is_on_topic = rng.random() < share
            spoken = str(rng.choice([lang, lang, "en", "ar"])) if share > 0.5 else lang
            author = f"{name}-{rng.integers(4 * posts)}"
            yield author, week, lon, lat, 0, spoken, text(spoken, is_on_topic)

    for week in range(WEEKS):
        for name, (lon, lat, lang, posts) in TOWNS.items():
            yield from crowd(name, week, (lon, lat), 0.07, lang, posts, USUAL_SHARE)
            yield from crowd(f"near-{name}", week, (lon, lat), 0.3, lang, posts // 6, USUAL_SHARE)
        for name, (lon, lat, lang, first, last, early, late) in CROSSINGS.items():
            yield from crowd(name, week, (lon, lat), 0.15, lang, 30, USUAL_SHARE)
            if first <= week <= last:
                witnesses = int(np.interp(week, (first, last), (early, late)))
                yield from crowd(f"at-{name}", week, (lon, lat), 0.1, lang, witnesses, 0.9)
        for number in range(150):
            yield "tireless", week, 18.41, 43.86, 0, "en", text("en", True)
            yield f"copier-{number}", week, 23.32, 42.7, 0, "en", "Refugees: share this (simulated)"
            yield f"somewhere-{number}", week, 24.97, 45.94, 430, "en", text("en", True)
