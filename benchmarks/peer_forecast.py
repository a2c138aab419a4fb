"""statsforecast's AutoARIMA over the origins of our back-test: `FILE ORIGINS REFIT_EVERY`."""

from __future__ import annotations

import sys

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoARIMA

HORIZON = 7


def main(path: str, origins: str, refit: str) -> None:
    wide = pd.read_csv(path, index_col=0, parse_dates=True).ffill().rename_axis("ds")
    table = wide.melt(var_name="unique_id", value_name="y", ignore_index=False).reset_index()
    peer = StatsForecast([AutoARIMA()], freq="D", n_jobs=-1)
    peer.cross_validation(
        HORIZON, table, n_windows=int(origins) - HORIZON + 1, refit=int(refit), level=[95]
    )
    peer.forecast(HORIZON, table, level=[95])


if __name__ == "__main__":
    main(*sys.argv[1:])
