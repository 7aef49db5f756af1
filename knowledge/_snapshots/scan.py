"""The project's files and facts as they are now, from the build's scanner and fact cache.

Only `keep_facts` writes anything.
"""

from contextlib import closing, suppress
from functools import cached_property

from ..._system.files import read_source
from ...analysis._analysis import Analysis
from ...analysis._extraction import extract_file
from ...analysis._facts.model import decode_facts
from ...analysis._incremental import Progress, update_analysis
from ...analysis._inventory import NO_COMMIT, Checkout
from ...analysis._inventory.ignore import load_rules
from ...analysis._inventory.scan import take_inventory
from ...analysis._sources import Sources
from ...analysis._workers import Workers
from ...schemas._errors import InsightError
from ...storage._digests import code_version
from ...storage._output import OutputFolder
from ...storage._store import Draft, unsealed
from .claims import Lens, Source
from .errors import SnapshotError
from .identity import identity_of, lines_of, merkle_root, repo_id_of, sha256
from .impact import ImpactGraph, impact_graph
from .kinds import kind_of
from .plans import Binding, Request
from .records import FileRecord, observe_file


class ProjectScan:
    def __init__(self, checkout: Checkout, progress: Progress, *, trusts_cache: bool) -> None:
        self.checkout, self._progress, self._trusts_cache = checkout, progress, trusts_cache
        self.inventory = take_inventory(checkout)  # With no earlier one, every file is hashed.
        self.files = {file.path: file for file in self.inventory.files}
        self.digests = {path: file.digest for path, file in self.files.items()}
        self.kinds = {path: kind_of(path) for path in self.files}
        self.exclusion_rules = load_rules(checkout)[0].lines
        self._output = OutputFolder(checkout.output)
        self._is_kept = False

    @cached_property
    def analysis(self) -> Analysis:
        """In a private copy of the store, which a build may then change meanwhile."""
        analysis = Analysis(Draft(self._output, afresh=False, private=True))
        if not self._trusts_cache:
            analysis.clear()
        sources = Sources(self.checkout.root, self.digests, set())
        with closing(Workers(sources.root)) as workers:
            work = update_analysis(analysis, sources, self.inventory, workers, self._progress)
        self._is_kept = bool(work.old_digests) and (not work.parsed or self._output.graph.exists())
        if sources.unsettled:
            raise _edited(min(sources.unsettled))
        return analysis

    def keep_facts(self) -> None:
        """Save the facts, unless the cache is a graph's, whose next update starts from it."""
        analysis = self.analysis
        if not self._is_kept:
            with suppress(InsightError):
                analysis.draft.replace_store()
            self._is_kept = True

    @cached_property
    def graph(self) -> ImpactGraph:
        return impact_graph(self.analysis, self.kinds)

    @cached_property
    def _identities(self) -> tuple[str, str]:
        leaves = [(p, f.digest, f.size, self.kinds[p]) for p, f in self.files.items()]
        return identity_of(leaves), merkle_root(leaves)

    def binding(self, request: Request) -> Binding:
        checkout, (inventory, merkle) = self.checkout, self._identities
        return Binding(
            repo_id=repo_id_of(checkout.root),
            root=checkout.printable_root,
            base=inventory if checkout.commit == NO_COMMIT else checkout.commit,
            inventory_identity=inventory,
            merkle_root=merkle,
            config_identity=identity_of(self.exclusion_rules),
            parser_identity=code_version("analysis", "knowledge/_snapshots"),
            test_route_identity=identity_of(request.test_route),
            profile_identity=identity_of(request.profile),
            lens_identity=identity_of(request.lens),
        )

    def source(self, path: str) -> Source:
        with suppress(OSError):
            data = read_source(self.checkout.root, path)
            if sha256(data) == self.digests[path]:
                return Source(path, self.digests[path], lines_of(data))
        raise _edited(path)

    def observe(self, path: str, lens: Lens) -> FileRecord:
        file, facts = self.files[path], self.analysis.facts(path)
        return observe_file(file, self.kinds[path], self.source(path), facts, lens)

    def observe_afresh(self, path: str, lens: Lens) -> FileRecord:
        """Make a record without the fact cache, which the spot check must not trust."""
        file = self.files[path]
        facts = decode_facts(unsealed(bytes(extract_file(self.checkout.root, file).facts)))
        return observe_file(file, self.kinds[path], self.source(path), facts, lens)


def _edited(path: str) -> SnapshotError:
    return SnapshotError(
        "plan-out-of-date", f"{path} was edited while it was being read.", "Plan again."
    )
