"""Batch: group the files by import community."""

import msgspec

from ...schemas._artifact_types import BatchDict, BatchesResult
from ...storage._artifacts import Artifact
from .._rules.batching import make_batches
from .._run import Run
from .scan import Scan


class _Exports(msgspec.Struct):
    exports: list[str]


def batch(run: Run, scanned: Scan) -> Artifact[BatchesResult]:
    def make() -> BatchesResult:
        files, imports = scanned.artifact.content["files"], scanned.artifact.content["importMap"]
        # Batches are units of resumption and of a model's work.
        if not (scanned.artifacts.writes or run.options.dry_run):
            whole = BatchDict(batchIndex=1, batchFiles=files, batchImportData={}, neighborMap={})
            return {"batches": [whole]}
        exports = {
            path: msgspec.json.decode(fingerprint, type=_Exports).exports
            for path, fingerprint in scanned.files.analysis.fingerprints()
        }
        return {"batches": make_batches(files, imports, exports)}

    # A model's description changes the scan, but not how files are grouped.
    inputs = [run.inputs if scanned.prose else scanned.artifact]
    return scanned.artifacts.produce("batches.json", inputs, make)
