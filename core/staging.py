"""Outputs that appear whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import CrossingsError


@contextmanager
def staged(targets: Mapping[str, Path], inputs: Iterable[Path]) -> Iterator[dict[str, Path]]:
    """Give a draft path for each output, and put the drafts in place once all went well."""
    refuse_clashes(targets, inputs)
    with ExitStack() as folders:
        drafts = {}
        for name, target in targets.items():
            with _explained(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                folder = TemporaryDirectory(
                    prefix=".crossings-", dir=target.parent, ignore_cleanup_errors=True
                )
                drafts[name] = Path(folders.enter_context(folder), target.name)
        yield drafts
        for target in targets.values():
            if target.exists():
                with _explained(target):
                    target.open("ab").close()  # find a locked file before any is replaced
        for name, target in targets.items():
            with _explained(target):
                os.replace(drafts[name], target)
                # SQLite would replay the old file's journal into the new one.
                for journal in ("-wal", "-shm"):
                    Path(f"{target}{journal}").unlink(missing_ok=True)


def refuse_clashes(targets: Mapping[str, Path], inputs: Iterable[Path]) -> None:
    existing = [path for path in inputs if path.exists()]
    for name, target in targets.items():
        if target.is_dir():
            cause = f"{name} is the folder {target.name}."
        elif target.exists() and any(map(target.samefile, existing)):
            cause = f"{name} would overwrite the input {target.name}."
        elif list(targets.values()).count(target) > 1:
            cause = f"Two outputs are both named {target.name}."
        else:
            continue
        raise CrossingsError(cause, "Choose another file name.")


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CrossingsError(
            f"{target} cannot be written: {error.strerror}.",
            "Close it in QGIS and other programs, or choose another name or folder.",
        ) from error
