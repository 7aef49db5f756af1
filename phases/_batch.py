"""Batch: group the files by import community."""

import msgspec

from ..schemas._artifact_types import BatchDict, BatchesResult, ScanResult
from ..storage._artifacts import Artifact
from ._rules.batching import make_batches
from ._run import Run


class _Exports(msgspec.Struct):
    exports: list[str]


def batch(run: Run, scanned: Artifact[ScanResult]) -> Artifact[BatchesResult]:
    def make() -> BatchesResult:
        scan = run.load(scanned)
        if not run.resumable:  # Batches are units of resumption and of a model's work.
            whole = BatchDict(
                batchIndex=1, batchFiles=scan["files"], batchImportData={}, neighborMap={}
            )
            return {"batches": [whole]}
        exports = {
            path: msgspec.json.decode(extract.fingerprint, type=_Exports).exports
            for path, extract in run.analysis.extracts.items()
        }
        return {"batches": make_batches(scan["files"], scan["importMap"], exports)}

    # A model's description changes the scan, but not how files are grouped.
    return run.produce("batches.json", [run.inputs if run.prose else scanned], make)
