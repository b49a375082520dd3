"""Compiling the binary."""

import json
import os
from pathlib import Path

from .checkout import ROOT
from .tools import ReleaseError, output_of


def host_target() -> str:
    return output_of(["rustc", "--print", "host-tuple"], ROOT).strip()


def build(target: str, profile: str) -> Path:
    """Gives a binary that needs no library but, on macOS and Windows, the system's own."""
    words = ["cargo", "rustc", "--locked", "--package", "wholoads", "--bin", "wholoads", "--profile", profile]
    words += ["--message-format", "json-render-diagnostics"]
    # Without --target, the host's build shares its dependencies with other builds.
    if target != host_target():
        words += ["--target", target]
    words += ["--", "-C", "strip=symbols"]
    environment = dict(os.environ)
    if target.endswith("-linux-gnu"):
        # With glibc only the final link differs. musl is static anyway.
        words += ["-C", "target-feature=+crt-static"]
    elif target.endswith("-msvc"):
        # The C code in dependencies must be compiled for the static runtime too.
        environment["RUSTFLAGS"] = environment.get("RUSTFLAGS", "") + " -C target-feature=+crt-static"

    for line in output_of(words, ROOT, environment).splitlines():
        executable = json.loads(line).get("executable")
        if executable is not None:
            return Path(executable)
    raise ReleaseError(f"cargo built no binary for {target}")
