"""The platforms of a release, and the name of each in Rust, Maven, Python and OCI."""

from dataclasses import dataclass
from pathlib import Path

from .tools import ReleaseError


@dataclass(frozen=True)
class Platform:
    name: str
    """The Maven classifier, and the end of a file's name. The plugins' Binary.java and the action know these too."""
    targets: tuple[str, ...]
    wheel_tag: str
    image_architecture: str | None = None

    @property
    def is_windows(self) -> bool:
        return self.name.startswith("windows")

    @property
    def program(self) -> str:
        return "wholoads.exe" if self.is_windows else "wholoads"


@dataclass(frozen=True)
class Binary:
    platform: Platform
    file: Path


def _linux(processor: str, image_architecture: str) -> Platform:
    targets = (f"{processor}-unknown-linux-musl", f"{processor}-unknown-linux-gnu")
    # A static binary runs with any C library.
    wheel_tag = f"manylinux_2_17_{processor}.musllinux_1_1_{processor}"
    return Platform(f"linux-{processor}", targets, wheel_tag, image_architecture)


PLATFORMS = (
    _linux("x86_64", "amd64"),
    _linux("aarch64", "arm64"),
    Platform("macos-x86_64", ("x86_64-apple-darwin",), "macosx_10_12_x86_64"),
    Platform("macos-aarch64", ("aarch64-apple-darwin",), "macosx_11_0_arm64"),
    Platform("windows-x86_64", ("x86_64-pc-windows-msvc", "x86_64-pc-windows-gnu"), "win_amd64"),
)


def platform_of(target: str) -> Platform:
    for platform in PLATFORMS:
        if target in platform.targets:
            return platform
    known = ", ".join(known for platform in PLATFORMS for known in platform.targets)
    raise ReleaseError(f"`{target}` is not a target of the release: use one of {known}")
