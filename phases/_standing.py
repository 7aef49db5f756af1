"""How the store stands to the saved files when a run begins."""

from dataclasses import dataclass

from ..knowledge._index.origin import Origin, stored_origin
from ..storage._output import OutputFolder
from ..storage._saved import Saved, signature_of
from ..storage._versions import pipeline_version


@dataclass(frozen=True)
class Standing:
    origin: Origin
    signature: list[int]
    is_in_step: bool
    """Whether the files are a finished save of the store's graph, or of one that it grew from."""


def standing_of(output: OutputFolder, saved: Saved) -> Standing:
    """The saved files are read only if something has touched them since the store saw them."""
    signature, origin, receipt = signature_of(output), stored_origin(output), saved.receipt
    if receipt is None or (origin.analysis, origin.graph) != (pipeline_version(), receipt.graph):
        return Standing(origin, signature, False)
    if origin.signature == signature:
        saved.vouch()
        return Standing(origin, signature, True)
    is_same_save = origin.is_saved and origin.inputs == receipt.inputs
    return Standing(origin, signature, is_same_save and not saved.fault)
