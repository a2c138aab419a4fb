"""Files in folders and archives, and the bytes and text in them."""

from __future__ import annotations

import bz2
import gzip
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, Any

import pyarrow as pa

from ..errors import CrossingsError
from ..session import Session

MAX_UNPACKED_BYTES = 100 * 10**9
MAX_PACKING_RATIO = 500

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str  # as shown to the user

    @property
    def is_compressed(self) -> bool:
        return self.path.suffix.lower() in _DECOMPRESSORS

    @property
    def suffix(self) -> str:
        """The format's extension, under that of the compression."""
        return (self.path.with_suffix("") if self.is_compressed else self.path).suffix.lower()

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        """The decompressed bytes, and a function that tells what share has been read."""
        size = max(self.size, 1)
        with self.explained(), self.path.open("rb") as file:
            decompress = _DECOMPRESSORS.get(self.path.suffix.lower())
            yield decompress(file) if decompress else file, lambda: file.tell() / size

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[tuple[IO[str], Callable[[], float]]]:
        with self.open() as (stream, share_read):
            text = io.TextIOWrapper(stream, encoding, newline="")
            yield text, share_read

    def encoding(self, chosen: str) -> str:
        """The user's choice, or the Unicode form that the first bytes announce."""
        with self.open() as (stream, _):
            return chosen or json.detect_encoding(stream.read(4))

    def unpacked(self, session: Session) -> Path:
        """A plain copy, for formats that cannot be read as a stream."""
        if not self.is_compressed:
            return self.path
        copy = Path(mkdtemp(dir=session.scratch), self.path.stem)
        with self.open() as (stream, _), copy.open("wb") as file:
            while block := stream.read(1 << 24):
                session.feedback.check()
                file.write(block)
                self.check_unpacked_size(file.tell())
        return copy

    def check_unpacked_size(self, size: int) -> None:
        if size > min(MAX_UNPACKED_BYTES, max(10**8, self.size * MAX_PACKING_RATIO)):
            raise CrossingsError(
                f"{self.name} unpacks to more than {MAX_PACKING_RATIO} times its size, "
                f"or more than {MAX_UNPACKED_BYTES // 10**9} GB.",
                "If you trust it, unpack it yourself.",
            )

    def wrong_encoding(self) -> CrossingsError:
        return CrossingsError(
            f"{self.name} is not text in the expected encoding (UTF-8, unless you named another).",
            'Save it as "CSV UTF-8", or name its encoding in the import tool, '
            "for example ENCODING=windows-1252.",
        )

    def damaged(self, error: Exception) -> CrossingsError:
        return CrossingsError(
            f"{self.name} cannot be read, or is cut short or damaged ({error}).",
            "Copy or export it again.",
        )

    @contextmanager
    def explained(self, *also: type[Exception]) -> Iterator[None]:
        """Turn the failures of decoding and decompression into messages."""
        damage: tuple[type[Exception], ...] = (*_DAMAGE, *also)
        try:
            yield
        except UnicodeError as error:
            raise self.wrong_encoding() from error
        except damage as error:
            raise self.damaged(error) from error


def list_files(path: Path, session: Session) -> list[InputFile]:
    """The file itself, or what is in a folder or ZIP archive, in order of name."""
    if not path.exists():
        raise CrossingsError(f"{path} does not exist.", "Check the name and the folder.")
    found = _in_folder(path) if path.is_dir() else [InputFile(path, path.name)]
    return [
        member
        for file in found
        for member in (_in_archive(file, session) if file.suffix == ".zip" else [file])
    ]


def _in_folder(folder: Path, prefix: str = "") -> list[InputFile]:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [
        InputFile(folder / name, prefix + name.as_posix())
        for name in names
        # Hidden files, Office's lock files and the forks in a Mac's archives
        if not any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)
    ]


def _in_archive(file: InputFile, session: Session) -> list[InputFile]:
    folder = Path(mkdtemp(dir=session.scratch))
    # zipfile raises RuntimeError for a password or an unknown compression.
    with file.explained(RuntimeError), zipfile.ZipFile(file.unpacked(session)) as archive:
        file.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            session.feedback.check()
            archive.extract(member, folder)
    return _in_folder(folder, f"{file.name}/")
