"""The hash of each stage's code."""

from ranflow.pipeline.cache import CACHE, PartitionCache
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.fingerprints import code_digest, package_digest
from ranflow.workspace.tracks import module_of, stage_names


def stage_digests() -> dict[str, str]:
    """Following the imports takes a second, so it is done once for each version of the package."""

    cache = PartitionCache(CACHE / "code", package_digest())

    def build() -> dict[str, bytes]:
        cache.prune(versioned=False)
        return {
            "digests": json_bytes({name: code_digest(module_of(name)) for name in stage_names()})
        }

    return cache.entry((), build).json("digests")
