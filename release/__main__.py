"""The command line."""

import argparse
import hashlib
import sys
from pathlib import Path

from . import archive, cargo, image, repository, wheel
from .platforms import Binary, platform_of
from .tools import ReleaseError

FOR_EACH_BINARY = {"archive": archive.write, "wheel": wheel.write, "image": image.write}
PLUGINS = {"maven": repository.add_maven_plugin, "gradle": repository.add_gradle_plugin}


def parse_arguments() -> argparse.Namespace:
    parts = [*FOR_EACH_BINARY, *PLUGINS]
    parser = argparse.ArgumentParser(prog="python3 -m release", description="Builds a release of wholoads.")
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET[=FILE]",
        help="a Rust target to compile for, or with FILE a binary that is compiled already (default: this machine's)",
    )
    parser.add_argument("--profile", default="release", help="the cargo profile (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path("dist"), help="a new or empty folder (default: %(default)s)")
    parser.add_argument("--only", action="append", choices=parts, help="make only this part; can be repeated")
    arguments = parser.parse_args()
    arguments.only = arguments.only or parts
    return arguments


def binaries_of(targets: list[str], profile: str) -> list[Binary]:
    # Every target is checked first, since one build takes minutes.
    requests = [target.partition("=") for target in targets]
    platforms = [platform_of(target) for target, _, _ in requests]
    if len(set(platforms)) < len(platforms):
        raise ReleaseError("two of the targets are for one platform")
    for _, equals, file in requests:
        if equals and not Path(file).is_file():
            raise ReleaseError(f"`{file}` is not a file")
    files = [Path(file) if equals else cargo.build(target, profile) for target, equals, file in requests]
    return [Binary(platform, file) for platform, file in zip(platforms, files, strict=True)]


def write_checksums(out: Path) -> None:
    files = sorted(file for file in out.iterdir() if file.is_file())
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (out / "SHA256SUMS").write_bytes("".join(lines).encode())


def build_release(arguments: argparse.Namespace) -> None:
    out: Path = arguments.out.resolve()
    if out.exists() and any(out.iterdir()):
        raise ReleaseError(f"{out} is not empty: remove it, or name another folder with --out")
    binaries = binaries_of(arguments.targets or [cargo.host_target()], arguments.profile)
    out.mkdir(parents=True, exist_ok=True)

    for part, write in FOR_EACH_BINARY.items():
        if part in arguments.only:
            for binary in binaries:
                write(binary, out)

    plugins = [add for part, add in PLUGINS.items() if part in arguments.only]
    if plugins:
        folder = out / "repository"
        repository.add_binaries(binaries, folder)
        for add in plugins:
            add(folder)
        repository.write_zip(folder, out)

    write_checksums(out)
    for file in sorted(out.iterdir()):
        print(file)


if __name__ == "__main__":
    try:
        build_release(parse_arguments())
    except (ReleaseError, OSError) as error:
        sys.exit(f"error: {error}")
