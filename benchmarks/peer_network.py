"""A plain scipy.sparse loop over runs and days: `NETWORK INFLOWS DAYS RUNS OUTPUT`.

It draws weights once a week and gives the same means and ranges, with no closures or capacities.
"""

from __future__ import annotations

import sys

import numpy as np
import pandas as pd
from scipy import sparse


def main(network: str, inflows: str, days: int, runs: int, output: str) -> None:
    edges, entering = pd.read_csv(network), pd.read_csv(inflows, parse_dates=["date"])
    places = pd.Index(sorted({*edges["origin"], *edges["destination"]}))
    origin, destination = (places.get_indexer(edges[side]) for side in ("origin", "destination"))
    added, when = np.zeros((days, len(places))), (entering["date"] - entering["date"].min()).dt.days
    np.add.at(added, (when, places.get_indexer(entering["region"])), entering["people"])
    rng, shape = np.random.default_rng(0), (len(places), len(places))
    present, arrivals = np.empty((2, runs, days, len(places)), np.float32)
    for run in range(runs):
        people = np.zeros(len(places))
        for day in range(days):
            if day % 7 == 0:
                drawn = rng.gamma(30 * edges["weight"].to_numpy())
                shares = drawn / np.bincount(origin, drawn)[origin]
                matrix = sparse.csr_array((shares, (destination, origin)), shape)
                staying = matrix.diagonal()
            before, people = people, matrix @ people + added[day]
            present[run, day], arrivals[run, day] = people, people - staying * before
    columns = [
        own.ravel()
        for each in (present, arrivals)
        for own in (each.mean(axis=0), *np.quantile(each, [0.025, 0.975], axis=0))
    ]
    pd.DataFrame(np.column_stack(columns)).to_csv(output)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), sys.argv[5])
