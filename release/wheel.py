"""The binary as a Python wheel, for pip, pipx and uvx."""

import base64
import hashlib
from pathlib import Path

from .checkout import LICENSE, SUMMARY, VERSION
from .packing import Entry, as_zip
from .platforms import Binary


def write(binary: Binary, out: Path) -> None:
    name = f"wholoads-{VERSION}"
    tag = binary.platform.wheel_tag
    metadata = ["Metadata-Version: 2.4", "Name: wholoads", f"Version: {VERSION}", f"Summary: {SUMMARY}"]
    metadata += ["License-Expression: MIT", "License-File: LICENSE"]
    wheel = ["Wheel-Version: 1.0", "Generator: wholoads-release", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{platform}" for platform in tag.split(".")]
    entries = [
        # An installer puts scripts on the PATH as they are, so no Python starts when it runs.
        Entry(f"{name}.data/scripts/{binary.platform.program}", binary.file.read_bytes(), is_executable=True),
        Entry(f"{name}.dist-info/METADATA", _text(metadata)),
        Entry(f"{name}.dist-info/WHEEL", _text(wheel)),
        Entry(f"{name}.dist-info/licenses/LICENSE", LICENSE.read_bytes()),
    ]
    record = f"{name}.dist-info/RECORD"
    entries.append(Entry(record, _text([*map(_record_line, entries), f"{record},,"])))
    (out / f"{name}-py3-none-{tag}.whl").write_bytes(as_zip(entries))


def _record_line(entry: Entry) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(entry.contents).digest()).rstrip(b"=").decode()
    return f"{entry.name},sha256={digest},{len(entry.contents)}"


def _text(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
