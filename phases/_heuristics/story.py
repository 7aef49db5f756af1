"""The steps of a tour that tell an application's story: one request, then its core models."""

from itertools import groupby
from typing import NamedTuple

from ...analysis._describe.prose import opening
from ...analysis._describe.wording import counted, listing
from .application import Application, Table
from .request import Hop, Request, Trails, choose_request, is_page, is_screen

_MAX_MODEL_STEPS = 3
_MAX_MODELS_PER_STEP = 4
_MAX_NODES = 5
# A table that is used less than this beside the most used is not at the core.
_MIN_RELATIVE_USE = 0.2
_VERBS = {
    "routes": "is handled by",
    "calls": "calls",
    "publishes": "hands the work to",
    "contains": "has the method",
    "implemented": "has an implementation in",
    "writes_to": "writes to the table",
    "reads_from": "reads from the table",
}


class Step(NamedTuple):
    title: str
    description: str
    node_ids: list[str]


def story_steps(application: Application) -> list[Step]:
    """Nothing for a project that serves no routes."""
    trails = Trails(application.survey)
    if not (request := choose_request(application, trails)):
        return []
    story = _Story(application, trails, request)
    return [*story.sending(), *story.handling(), *story.storing(), *story.models()]


class _Story:
    def __init__(self, application: Application, trails: Trails, request: Request) -> None:
        self._application, self._trails, self._request = application, trails, request
        self._survey = application.survey
        self._route = self._name(request.route)

    def sending(self) -> list[Step]:
        if not (senders := self._request.senders):
            return []
        chain = ", which calls ".join(map(self._placed, senders[1:]))
        said = f"{self._placed(senders[0])}{chain and f' calls {chain}, which'} sends it."
        origin = "on a screen" if is_screen(self._survey, self._path(senders[0])) else "in a client"
        return [
            self._step(
                f"A request starts {origin}: {self._titled(senders[0])}",
                f"The next steps follow {self._route}. {said}",
                senders,
            )
        ]

    def handling(self) -> list[Step]:
        """A step for each file on the way. An RPC or an interface goes with what follows it."""
        request = self._request
        hops = request.hops[:-1] if request.table else request.hops
        steps, previous = [], request.route
        for _, same in groupby(enumerate(hops), lambda each: self._place_of_work(hops, each[0])):
            own = [hop for _, hop in same]
            steps.append(self._work_step(previous, own))
            previous = own[-1][1]
        if not steps or request.hops[0][0] != "routes":  # The handler is a lambda.
            said = f"{self._route} is handled where it is declared, in {self._path(request.route)}."
            steps.insert(0, self._step(f"The route {self._route}", said, [request.route]))
        first = steps[0]
        lead = "" if request.senders else "The next steps follow one request. "
        guards = [self._name(id) for _, id in self._trails.targets(request.route, "middleware")]
        guarded = f" It runs after {listing(guards, 2)}." if guards else ""
        steps[0] = first._replace(description=f"{lead}{first.description}{guarded}")
        if not request.table:
            said = f"{steps[-1].description} No table was found on its way."
            steps[-1] = steps[-1]._replace(description=said)
        return steps

    def _place_of_work(self, hops: list[Hop], at: int) -> str:
        while at + 1 < len(hops) and hops[at + 1][0] in ("routes", "implemented"):
            at += 1
        return self._path(hops[at][1])

    def _work_step(self, previous: str, hops: list[Hop]) -> Step:
        ids = [id for _, id in hops]
        path, is_first = self._path(ids[-1]), previous == self._request.route
        here = [id for id in ids if self._path(id) == path and not id.startswith("endpoint:")]
        main = (here or ids)[0]
        chain = ", which ".join(map(self._hop, hops))
        sentences = [f"{self._name(previous)} {chain} in {path}.", self._own_words(main)]
        onward = {id for _, id in self._request.hops}
        for verb, targets in (
            ("requests", self._beside(main, here, "endpoint:", "calls")),
            ("writes to", self._beside(main, here, "table:", "writes_to")),
        ):
            shown = {self._name(id) for id in onward}
            if others := [name for name in targets if name not in shown]:
                sentences.append(f"It also {verb} {listing(others, 5)}.")
        title = f"The route {self._route}" if is_first and hops[0][0] == "routes" else "It goes on"
        return self._step(
            f"{title}: {self._titled(main)}",
            " ".join(filter(None, sentences)),
            [main, *[previous] * is_first, *ids],
        )

    def _hop(self, hop: Hop) -> str:
        type, id = hop
        return f"{'requests' if id.startswith('endpoint:') else _VERBS[type]} {self._name(id)}"

    def _beside(self, main: str, here: list[str], prefix: str, type: str) -> list[str]:
        """What some definitions reach by one type of edge, also through their file's helpers."""
        helpers = [
            id
            for _, id in self._trails.targets(main, "calls")
            if self._path(id) == self._path(main)
        ]
        found = (id for each in here + helpers for _, id in self._trails.targets(each, type))
        wanted = (id for id in found if id.startswith(prefix) and not is_page(self._survey, id))
        return list(dict.fromkeys(map(self._name, wanted)))

    def storing(self) -> list[Step]:
        request = self._request
        if not (table := request.table):
            return []
        (_, user), (type, id) = [("", request.route), *request.hops][-2:]
        said = f"{self._name(user)} {_VERBS[type]} {table.name}."
        model = self._model(table)
        if model:
            said += f" Its model is {self._placed(model)}. {self._own_words(model)}".rstrip()
        said += f" The table is used from {counted(len(table.users), 'place')} in all."
        return [
            self._step(f"It ends in the table {table.name}", said, [*filter(None, [model]), id])
        ]

    def models(self) -> list[Step]:
        """The models of the other most used tables, a step for each file."""
        files: dict[str, dict[str, Table]] = {}
        tables = self._application.tables
        for table in tables:
            is_core = len(table.users) > _MIN_RELATIVE_USE * len(tables[0].users)
            if is_core and table is not self._request.table and (model := self._model(table)):
                files.setdefault(self._path(model), {}).setdefault(model, table)
        steps = []
        for path, found in list(files.items())[:_MAX_MODEL_STEPS]:
            models = list(found)[:_MAX_MODELS_PER_STEP]
            sentences = [
                f"{self._name(id)} is stored in the table {found[id].name}, which is used from "
                f"{counted(len(found[id].users), 'place')}. {self._own_words(id)}".rstrip()
                for id in models
            ]
            title = f"{listing([*map(self._name, models)])} ({self._survey.short_name(path)})"
            steps.append(
                self._step(
                    f"Core model{'s' * (len(models) > 1)}: {title}", " ".join(sentences), models
                )
            )
        return steps

    def _model(self, table: Table) -> str:
        """Of the classes that define a table, the one in the most central file."""
        scores = self._survey.centrality
        return max(table.models, key=lambda id: scores.get(self._path(id), 0.0), default="")

    def _step(self, title: str, description: str, ids: list[str]) -> Step:
        file = self._survey.files[self._path(ids[0])]["id"]
        return Step(title, description, list(dict.fromkeys([file, *ids]))[:_MAX_NODES])

    def _own_words(self, id: str) -> str:
        node = self._survey.members(self._path(id))[id]
        if node.get("summarySource") == "derived":
            return ""
        said = opening(node["summary"], 1)
        return said if node["name"] in said else f"{node['name']}: {said}"

    def _path(self, id: str) -> str:
        return self._survey.path_of(id)

    def _name(self, id: str) -> str:
        return self._survey.key_of(id).partition("~")[0] or self._survey.short_name(self._path(id))

    def _placed(self, id: str) -> str:
        return (
            f"{self._name(id)} in {self._path(id)}" if self._survey.key_of(id) else self._path(id)
        )

    def _titled(self, id: str) -> str:
        file = self._survey.short_name(self._path(id))
        return f"{self._name(id)} ({file})" if self._survey.key_of(id) else file
