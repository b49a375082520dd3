"""The binary as a download."""

import gzip
from pathlib import Path

from .checkout import LICENSE, VERSION
from .packing import Entry, as_tar, as_zip
from .platforms import Binary


def write(binary: Binary, out: Path) -> None:
    entries = [
        Entry(binary.platform.program, binary.file.read_bytes(), is_executable=True),
        Entry("LICENSE", LICENSE.read_bytes()),
    ]
    name = f"wholoads-{VERSION}-{binary.platform.name}"
    if binary.platform.is_windows:
        (out / f"{name}.zip").write_bytes(as_zip(entries))
    else:
        (out / f"{name}.tar.gz").write_bytes(gzip.compress(as_tar(entries), compresslevel=6, mtime=0))
