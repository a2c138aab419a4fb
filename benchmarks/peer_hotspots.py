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


def main(source: str, target: str) -> None:
    keywords = parse_keywords((RESOURCES / "keywords" / "refugees.txt").read_text("utf-8"))
    pattern = "|".join(re.escape(each.label) for each in keywords if not each.is_exclusion)
    posts = pd.read_csv(source, engine="pyarrow", usecols=["time", "lon", "lat", "text"])
    posts["match"] = posts["text"].str.contains(pattern, case=False)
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
