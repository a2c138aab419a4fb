"""Running the core's tools, and getting their results as data frames."""

import os
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from crossings.core.feedback import Feedback
from crossings.core.hotspots.finding import find_hotspots
from crossings.core.importing import import_posts
from crossings.core.readers.calls.reader import Inputs
from crossings.core.readers.counts import read_counts
from crossings.core.session import open_session
from crossings.core.settings.forecasts import CountSettings
from crossings.core.settings.hotspots import HotspotSettings
from crossings.core.settings.posts import ImportSettings
from crossings.core.settings.traces import ImportCallSettings, MigrationSettings
from crossings.core.traces.importing import import_calls
from crossings.core.traces.migrations import find_migrations


def analyse(function, *arguments, log=None):
    """Run a core function in a session of its own. The frame's `attrs` hold the account of rows."""
    with own_session(log) as session:
        result, account = function(session, *arguments)
        frame = session.batches(result.query).read_all().to_pandas()
    frame.attrs = {"read": account.rows_read, "crs": result.crs}
    frame.attrs["rejected"] = {reason.name: rows for reason, rows in account.rejected.items()}
    return frame


def frame_of(session, result):
    return session.batches(result.query).read_all().to_pandas(date_as_object=False)


@contextmanager
def own_session(log=None):
    feedback = Feedback() if log is None else Feedback(log.append, log.append)
    with open_session(Path(os.environ["CROSSINGS_HOME"]), feedback) as session:
        yield session


def sightings(path, towers=None, log=None, keep_ids=True, **settings):
    def run(session):
        chosen = ImportCallSettings(keep_ids=keep_ids, **settings)
        result, quality = import_calls(session, Inputs(path, towers), chosen)
        return result, quality.account

    return analyse(run, log=log).sort_values(["person", "time"], ignore_index=True)


def migrations(path, towers=None, log=None, **settings):
    """The shareable flows, and the rows of PEOPLE."""
    with own_session(log) as session:
        chosen = MigrationSettings(keep_ids=True, **settings)
        found = find_migrations(session, Inputs(path, towers), chosen, keep_names=True)
        return frame_of(session, found.flows()), session.rows(found.people().query)


def imported(path, log=None, keep_ids=True, **settings):
    return analyse(import_posts, path, ImportSettings(keep_ids=keep_ids, **settings), log=log)


def hotspots(path, log=None, regions=None, cell_size_km=25, **settings):
    chosen = HotspotSettings(cell_size_km=cell_size_km, **settings)
    return analyse(find_hotspots, path, regions, chosen, log=log)


def counts(path, log=None, **settings):
    """A frame with a column for each series. Its `attrs` hold the rejected rows."""
    with own_session(log) as session:
        found = read_counts(session, path, CountSettings(**settings))
    days = [found.day(row).isoformat() for row in range(len(found.values))]
    frame = pd.DataFrame(found.values, days, list(found.names))
    frame.attrs = {reason.name: rows for reason, rows in found.account.rejected.items()}
    return frame
