"""The sources from which a release is built."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LICENSE = ROOT / "LICENSE"
SUMMARY = "Says who loads each Java class in a servlet container, what will fail, and what cures it"

with (ROOT / "Cargo.toml").open("rb") as _manifest:
    VERSION: str = tomllib.load(_manifest)["workspace"]["package"]["version"]
