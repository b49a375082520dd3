"""A Maven repository with the binaries and both plugins."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from .checkout import ROOT, SUMMARY, VERSION
from .packing import Entry, as_zip
from .platforms import Binary
from .tools import ReleaseError, output_of

BINARIES_POM = f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>wholoads</groupId>
  <artifactId>wholoads</artifactId>
  <version>{VERSION}</version>
  <packaging>pom</packaging>
  <description>{SUMMARY}</description>
</project>
"""


def add_binaries(binaries: list[Binary], repository: Path) -> None:
    """Each has its platform as the classifier."""
    stem = repository / f"wholoads/wholoads/{VERSION}/wholoads-{VERSION}"
    _write_artifact(Path(f"{stem}.pom"), BINARIES_POM.encode())
    for binary in binaries:
        _write_artifact(Path(f"{stem}-{binary.platform.name}.exe"), binary.file.read_bytes())


def add_maven_plugin(repository: Path) -> None:
    # The local repository is left alone: Maven would prefer its copy to any later build of this version.
    words = ["mvn", "--batch-mode", "--quiet", "deploy", "-Dmaven.install.skip=true"]
    _build_plugin("maven", [*words, f"-DaltDeploymentRepository=release::{repository.as_uri()}"], repository)


def add_gradle_plugin(repository: Path) -> None:
    words = ["gradle", "--no-daemon", "--quiet", "publish", f"-Prepository={repository.as_uri()}"]
    _build_plugin("gradle", words, repository)


def write_zip(repository: Path, out: Path) -> None:
    files = sorted(file for file in repository.rglob("*") if file.is_file())
    entries = (Entry(file.relative_to(repository).as_posix(), file.read_bytes()) for file in files)
    (out / f"wholoads-{VERSION}-repository.zip").write_bytes(as_zip(entries))


def _build_plugin(tool: str, words: list[str], repository: Path) -> None:
    # In a copy, so that nothing from an earlier build gets in.
    with tempfile.TemporaryDirectory() as scratch:
        built = shutil.ignore_patterns("target", "build", ".gradle")
        sources = shutil.copytree(ROOT / "plugins", Path(scratch, "plugins"), ignore=built)
        output_of(words, sources / tool)
    if not (repository / f"wholoads/wholoads-{tool}-plugin/{VERSION}").is_dir():
        raise ReleaseError(f"the version in plugins/{tool} is not {VERSION}, as in Cargo.toml")


def _write_artifact(file: Path, contents: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(contents)
    for algorithm in ("sha1", "sha256"):
        Path(f"{file}.{algorithm}").write_text(hashlib.new(algorithm, contents).hexdigest())
