"""The schemas and templates as they are sent, and the names that stored prose rests on."""

import json

import anthropic
import pytest

from insight.prompts._templates import system_prompt, system_prompt_for
from insight.schemas import _replies as replies
from insight.schemas._audit_reply import AuditReply
from insight.storage._digests import digest_of

# Each subagent's reply, and the digest of its English system prompt as it was first released.
SUBAGENTS = {
    "project_scanner": (replies.ProjectReply, "f051f1898598"),
    "file_analyser": (replies.FilesReply, "a4475a80ade1"),
    "assemble_reviewer": (replies.AssembleReply, "13573185af24"),
    "architecture_analyser": (replies.LayersReply, "d9a995090f0f"),
    "tour_builder": (replies.TourReply, "0fed4cb63fec"),
    "graph_reviewer": (replies.ReviewReply, "dd9e3ad3ce48"),
    "flow_analyser": (replies.FlowsReply, "d0a90bcc6832"),
    "domain_analyser": (replies.DomainsReply, "3e9f4975971d"),
    "article_analyser": (replies.ArticlesReply, "e75cb1602fca"),
    "auditor": (AuditReply, "e907bd067f55"),
}
LONG = {"summary", "description", "statement", "quote", "languageNotes", "languageLesson"}


@pytest.mark.parametrize("name", SUBAGENTS)
def test_every_property_is_required_and_entries_end_in_a_short_one(name):
    shape = SUBAGENTS[name][0]
    schema = anthropic.transform_schema(shape)
    entries = list(schema.get("$defs", {}).values())
    assert all(each["required"] == list(each["properties"]) for each in [schema, *entries])
    assert LONG.isdisjoint(each["required"][-1] for each in entries)

    [example] = [s for s in system_prompt_for(name, "en", shape).splitlines() if s.startswith("{")]
    shown = set()
    json.loads(example, object_hook=lambda found: shown.add(tuple(found)))
    assert shown == {tuple(each["required"]) for each in [schema, *entries]}


@pytest.mark.parametrize("name", SUBAGENTS)
def test_no_template_has_changed_so_that_paid_prose_would_be_asked_for_again(name):
    assert digest_of(system_prompt(name, "en"))[:12] == SUBAGENTS[name][1]


def test_an_enum_is_read_in_any_letter_case():
    edge = {"source": "a", "target": "b", "type": "Reads_From"}
    reply = replies.FilesReply.model_validate({"nodes": [], "edges": [edge]})
    assert reply.edges[0].type == "reads_from"
