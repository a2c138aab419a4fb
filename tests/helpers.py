"""Running the core's tools, and getting their results as data frames."""

import os
from pathlib import Path

from crossings.core.feedback import Feedback
from crossings.core.hotspots.finding import find_hotspots
from crossings.core.importing import import_posts
from crossings.core.session import open_session
from crossings.core.settings.hotspots import HotspotSettings
from crossings.core.settings.posts import ImportSettings


def analyse(function, *arguments, log=None):
    """Run a core function in a session of its own. The frame's `attrs` hold the account of rows."""
    feedback = Feedback() if log is None else Feedback(log.append, log.append)
    with open_session(Path(os.environ["CROSSINGS_HOME"]), feedback) as session:
        result, account = function(session, *arguments)
        frame = session.batches(result.query).read_all().to_pandas()
    frame.attrs = {"read": account.rows_read, "crs": result.crs}
    frame.attrs["rejected"] = {reason.name: rows for reason, rows in account.rejected.items()}
    return frame


def imported(path, log=None, keep_ids=True, **settings):
    return analyse(import_posts, path, ImportSettings(keep_ids=keep_ids, **settings), log=log)


def hotspots(path, log=None, regions=None, cell_size_km=25, **settings):
    chosen = HotspotSettings(cell_size_km=cell_size_km, **settings)
    return analyse(find_hotspots, path, regions, chosen, log=log)
