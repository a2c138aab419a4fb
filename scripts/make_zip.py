"""Packs what QGIS needs of the plugin into a ZIP that "Install from ZIP" accepts."""

from __future__ import annotations

import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES = ("__init__.py", "plugin.py", "metadata.txt", "LICENSE", "README.md", "CHANGELOG.md")
FOLDERS = ("algorithms", "core", "gis", "resources", "docs")


def main(target: Path) -> None:
    paths = [ROOT / name for name in FILES]
    paths += sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in paths:
            if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith("."):
                archive.write(path, "crossings" / path.relative_to(ROOT))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
