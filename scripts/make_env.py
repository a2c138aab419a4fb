"""Install QGIS and the libraries of `scripts/environment.txt` from conda-forge into a folder.

Runs under the machine's own Python, with py-rattler as its only dependency.
"""

from __future__ import annotations

import asyncio
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def create(prefix: Path, specification: Path, qgis: str) -> None:
    lines = (line.partition("#")[0].strip() for line in specification.read_text().splitlines())
    records = await solve(
        ["conda-forge"], [qgis, *filter(None, lines)], virtual_packages=VirtualPackage.detect()
    )
    await install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3]))
