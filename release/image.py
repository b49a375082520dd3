"""The binary as a container image, in an archive that is both an OCI layout and a `docker save`."""

import hashlib
import json
from pathlib import Path

from .checkout import LICENSE, SUMMARY, VERSION
from .packing import Entry, as_tar
from .platforms import Binary

MEDIA_TYPE = "application/vnd.oci.image"
NOBODY = "65534:65534"


def write(binary: Binary, out: Path) -> None:
    architecture = binary.platform.image_architecture
    if architecture is None:
        return
    files = [Entry("wholoads", binary.file.read_bytes(), is_executable=True), Entry("LICENSE", LICENSE.read_bytes())]
    layer = as_tar(files, temporary_folder="tmp")
    labels = {"org.opencontainers.image.version": VERSION, "org.opencontainers.image.description": SUMMARY}
    config = _json(
        {
            "architecture": architecture,
            "os": "linux",
            "config": {"Entrypoint": ["/wholoads"], "WorkingDir": "/project", "User": NOBODY, "Labels": labels},
            "rootfs": {"type": "layers", "diff_ids": [_digest(layer)]},
        }
    )
    manifest = _json(
        {
            "schemaVersion": 2,
            "mediaType": f"{MEDIA_TYPE}.manifest.v1+json",
            "config": _descriptor(config, "config.v1+json"),
            "layers": [_descriptor(layer, "layer.v1.tar")],
        }
    )
    # With `localhost/`, an engine that lacks the image does not pull a stranger's of that name.
    reference = f"localhost/wholoads:{VERSION}"
    names = {"org.opencontainers.image.ref.name": VERSION, "io.containerd.image.name": reference}
    index = {"schemaVersion": 2, "manifests": [_descriptor(manifest, "manifest.v1+json") | {"annotations": names}]}
    for_docker = [{"Config": _path(config), "RepoTags": [reference], "Layers": [_path(layer)]}]
    entries = [
        Entry("oci-layout", _json({"imageLayoutVersion": "1.0.0"})),
        Entry("index.json", _json(index)),
        Entry("manifest.json", _json(for_docker)),
        *(Entry(_path(blob), blob) for blob in (manifest, config, layer)),
    ]
    (out / f"wholoads-{VERSION}-{binary.platform.name}.image.tar").write_bytes(as_tar(entries))


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


def _digest(blob: bytes) -> str:
    return f"sha256:{hashlib.sha256(blob).hexdigest()}"


def _path(blob: bytes) -> str:
    return "blobs/" + _digest(blob).replace(":", "/")


def _descriptor(blob: bytes, kind: str) -> dict[str, object]:
    return {"mediaType": f"{MEDIA_TYPE}.{kind}", "digest": _digest(blob), "size": len(blob)}
