"""Running cargo, Maven and Gradle."""

import shutil
import subprocess
from pathlib import Path


class ReleaseError(Exception):
    """The release cannot be built. The message is for the user."""


def output_of(words: list[str], folder: Path, environment: dict[str, str] | None = None) -> str:
    """Runs a program that must succeed. Its standard error goes to the user."""
    program = shutil.which(words[0])
    if program is None:
        raise ReleaseError(f"{words[0]} is not on the PATH")
    finished = subprocess.run(
        [program, *words[1:]], cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8", check=False
    )
    if finished.returncode != 0:
        raise ReleaseError(f"{words[0]} exited with {finished.returncode} in {folder}\n{finished.stdout}")
    return finished.stdout
