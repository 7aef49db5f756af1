"""The subagents that tell each flow in the business's words, and divide the flows into domains."""

from collections.abc import Sequence

from ...llm._errors import NoReplyError
from ...schemas._json import JsonView
from ...schemas._replies import DomainsReply, FlowReply, FlowsReply
from .._prose.annotations import MAX_NAME_CHARACTERS, MODEL, tidy
from .._prose.project_parts import Part
from .._prose.project_subagents import ProjectSubagents
from .._prose.subagents import Subagents
from .._prose.subjects import Inquiry, Subject
from .areas import Domain
from .flows import MAX_ENTITIES, Flow
from .naming import MAX_RULES, Division, Naming, StepSource, Telling, division_basis, told

FLOW_ANALYSER = "flow_analyser"
TOKENS_PER_FLOW = 450
MAX_STEP_LINES, MAX_LINE_CHARACTERS = 60, 200


def tell_flows(
    agents: Subagents, flows: Sequence[Flow], naming: Naming, source: StepSource
) -> None:
    """Renew each flow that is new or has changed, those that do the most first."""
    recipe = agents.recipe(FLOW_ANALYSER)
    due = [
        flow
        for flow in sorted(flows, key=lambda flow: -len(flow.steps) - flow.further)
        if not (kept := naming.flows.get(flow.id)) or kept.stale or kept.by != recipe
    ]
    subjects = [Subject(flow.id, source.digest(flow), _shown(flow, source)) for flow in due]
    agents.withheld |= dict.fromkeys(source.with_secrets, "a secret value")
    inquiry = Inquiry(agents, FLOW_ANALYSER, FlowsReply, FlowReply, TOKENS_PER_FLOW)
    replies = inquiry.answers(subjects)
    for flow, subject in zip(due, subjects, strict=True):
        if reply := replies.get(flow.id):
            numbered = dict(enumerate(flow.steps, 1))
            naming.flows[flow.id] = Telling(
                subject.digest,
                recipe,
                _name(reply.name),
                tidy(reply.summary),
                {
                    numbered[each.number].code: (_name(each.name), tidy(each.summary))
                    for each in reply.steps
                    if each.number in numbered
                },
                [*dict.fromkeys(map(_name, reply.entities))][:MAX_ENTITIES],
                [tidy(each) for each in reply.businessRules[:MAX_RULES]],
            )


def divide_flows(
    agents: Subagents,
    project: JsonView,
    flows: Sequence[Flow],
    naming: Naming,
    present: list[Domain],
) -> None:
    """One request, made again only when a flow comes or goes."""
    part = Part("domains", "domain_analyser", 600 + 3 * len(flows), ())
    flows = sorted(flows, key=lambda flow: flow.handler)
    basis = division_basis(flows)
    recipe, kept = agents.recipe(part.subagent), naming.division
    if kept and (kept.of, kept.by) == (basis, recipe):
        return
    numbered = dict(enumerate((told(flow, naming.flows.get(flow.id)) for flow in flows), 1))
    brief = {
        "Project": [f"{project['name']}: {project['description']}"],
        "Present domains": [domain.name for domain in present],
        "Flows": [
            f"{number}. {flow.name} | {flow.entry_type} {flow.entry_point[:MAX_LINE_CHARACTERS]} | "
            f"{flow.path} | {', '.join(flow.entities[:3])}"
            for number, flow in numbered.items()
        ],
    }

    def use(reply: DomainsReply) -> list[Domain]:
        domains = [
            Domain(_name(each.name), tidy(each.summary), members, MODEL)
            for each in reply.domains
            if (members := [numbered[number].id for number in each.flows if number in numbered])
        ]
        if not domains:
            raise NoReplyError("the reply named no flow")
        return domains

    if domains := ProjectSubagents(agents, basis).get(part, brief, DomainsReply, use):
        naming.division = Division(basis, recipe, domains)


def _shown(flow: Flow, source: StepSource) -> str:
    parts = [f"Set off by: {flow.entry_type} {flow.entry_point}"]
    for number, step in enumerate(flow.steps, 1):
        lines = source.lines(step)
        if step.code.startswith("class:"):  # Its methods are steps of their own.
            inner = (each.lines[0] for each in flow.steps if each.path == step.path)
            starts = [first - step.lines[0] for first in inner if first > step.lines[0]]
            lines = lines[: min(starts, default=len(lines))]
        shown = [
            line if len(line) <= MAX_LINE_CHARACTERS else f"{line[:MAX_LINE_CHARACTERS]}…"
            for line in lines[:MAX_STEP_LINES]
        ]
        cut = ["…"] * (len(lines) > MAX_STEP_LINES)
        parts.append("\n".join([f"Step {number}: {step.code.partition(':')[2]}", *shown, *cut]))
    return "\n\n".join(parts)


def _name(written: str) -> str:
    return tidy(written, MAX_NAME_CHARACTERS)
