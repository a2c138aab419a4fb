"""Times whole runs against their peers, then measures accuracy. Fails if a target is missed."""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from pathlib import Path

from .call_speed import USUAL_RECORDS, time_calls
from .forecast_speed import time_forecasts
from .network_accuracy import validate_networks
from .network_speed import time_networks
from .post_speed import USUAL_POSTS, time_posts


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, help="time only this many posts")
    parser.add_argument("--records", type=int, help="time only this many call records")
    parser.add_argument("--forecasts", action="store_true", help="measure only the forecasts")
    parser.add_argument("--networks", action="store_true", help="measure only the networks")
    asked = parser.parse_args()
    folder, everything = (
        asked.folder.resolve(),
        not (asked.posts or asked.records or asked.forecasts or asked.networks),
    )
    folder.mkdir(parents=True, exist_ok=True)
    targets: dict[str, bool] = {}
    if everything or asked.posts:
        targets |= time_posts(folder, asked.posts or USUAL_POSTS)
    if everything or asked.records:
        targets |= time_calls(folder, asked.records or USUAL_RECORDS)
    if everything or asked.forecasts:
        targets |= time_forecasts(folder)
    if everything or asked.networks:
        targets |= time_networks(folder) | validate_networks(folder)
    if everything or asked.forecasts:
        from . import forecast_accuracy  # late: a child's peak memory starts from its parent's

        targets |= forecast_accuracy.report(folder)
    if everything:
        from . import accuracy, trace_accuracy

        accuracy.report(folder)
        trace_accuracy.report(folder)
    print("", *(f"{'met' if met else 'MISSED'}: {text}" for text, met in targets.items()), sep="\n")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
