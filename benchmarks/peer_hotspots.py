"""The peer: weekly Gi* with pandas, esda and GeoPandas, each through its fastest interface."""

from __future__ import annotations

import re
import sys
import warnings

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from esda import G_Local
from libpysal.graph import Graph
from pyproj import Transformer

from crossings.core import RESOURCES
from crossings.core.text.keywords import parse_keywords

CRS = "+proj=laea +lat_0=40 +lon_0=30 +datum=WGS84"
CELL_M = 25_000
MARKS = "[\u0300-\u036f\u064b-\u065f]"


def folded(texts: pd.Series) -> pd.Series:
    return texts.str.normalize("NFKD").str.replace(MARKS, "", regex=True).str.lower()


def main(source: str, target: str, job: str) -> None:
    """The job "same" also drops repeats and folds accents, as Crossings does; "bare" does not."""
    keywords = parse_keywords((RESOURCES / "keywords" / "refugees.txt").read_text("utf-8"))
    words = pd.Series([each.label for each in keywords if not each.is_exclusion])
    posts = pd.read_csv(source, engine="pyarrow")
    if job == "same":
        posts = posts.drop_duplicates(["id", "user_id", "time"])
        posts["match"] = folded(posts["text"]).str.contains("|".join(map(re.escape, folded(words))))
    else:
        posts["match"] = posts["text"].str.contains("|".join(map(re.escape, words)), case=False)
    x, y = Transformer.from_crs(4326, CRS, always_xy=True).transform(posts["lon"], posts["lat"])
    posts["col"], posts["row"] = (x // CELL_M).astype(int), (y // CELL_M).astype(int)
    posts["week"] = (posts["time"] - pd.Timestamp("2015-01-05")).dt.days // 7
    cells = posts.groupby(["week", "col", "row"])["match"].agg(posts="size", matches="sum")
    cells = cells.reset_index()
    scores = []
    for _, week in cells.groupby("week"):
        graph = Graph.build_distance_band(week[["col", "row"]].to_numpy(float), 1.5)
        values = week["matches"].to_numpy(float)
        scores.append(G_Local(values, graph, transform="B", permutations=0, star=True).Zs)
    cells["gi_z"] = np.concatenate(scores)
    west, south = cells["col"] * CELL_M, cells["row"] * CELL_M
    squares = shapely.box(west, south, west + CELL_M, south + CELL_M)
    gpd.GeoDataFrame(cells, geometry=squares, crs=CRS).to_file(target, use_arrow=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
