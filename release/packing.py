"""Archives whose bytes depend only on their contents."""

import io
import stat
import tarfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    name: str
    contents: bytes
    is_executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_executable else 0o644


def as_tar(entries: Iterable[Entry], temporary_folder: str | None = None) -> bytes:
    """`temporary_folder` is added empty, for every user to write to."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for entry in entries:
            header = tarfile.TarInfo(entry.name)
            header.size = len(entry.contents)
            header.mode = entry.mode
            archive.addfile(header, io.BytesIO(entry.contents))
        if temporary_folder is not None:
            header = tarfile.TarInfo(temporary_folder)
            header.type = tarfile.DIRTYPE
            header.mode = 0o1777
            archive.addfile(header)
    return packed.getvalue()


def as_zip(entries: Iterable[Entry]) -> bytes:
    unix = 3
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for entry in entries:
            header = zipfile.ZipInfo(entry.name)
            header.create_system = unix
            header.external_attr = (stat.S_IFREG | entry.mode) << 16
            archive.writestr(header, entry.contents, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
