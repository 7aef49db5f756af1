"""A loopback model's answers for the sample projects, with every kind of prose filled in."""

import re

from support.conversations import job_of, note_for, section
from support.model_server import Reply, good_reply
from support.snapshots import finds_eval

_CHARGE, _REFUND = "function:store/billing.py:charge", "function:store/billing.py:refund"


def respond(request):
    match request.subagent:
        case "files":
            return _files(request)
        case "FlowsReply":
            steps = [{"name": "Model step", "summary": "Model: a step.", "number": 1}]
            told = {"summary": "Model: a flow.", "steps": steps, "entities": ["Tea"]}
            told |= {"businessRules": ["Model: a rule."]}
            return {
                "entries": [told | {"id": id, "name": f"Model {id}"} for id in request.subjects]
            }
        case "DomainsReply":
            flows = [*map(int, re.findall(r"(?m)^(\d+)\. ", request.text))]
            return {"domains": [{"name": "Sales", "summary": "Model: sales.", "flows": flows}]}
        case "ArticlesReply":
            return {"entries": [*map(_article, request.subjects)]}
        case "AuditReply":
            return finds_eval(request)
        case None:
            return _chat(request)
    return good_reply(request)


def _files(request):
    reply = good_reply(request)
    if _CHARGE in request.ids:
        reply["nodes"][0]["languageNotes"] = "Model: a note."
        reply["concepts"] = [{"name": "Money", "summary": "Model: money.", "nodeIds": [_CHARGE]}]
        edge = {"source": _REFUND, "target": _CHARGE, "type": "related"}
        reply["edges"] = [edge | {"description": "Model: an edge."}]
    return reply


def _article(id):
    relation = {"claim": "", "type": "authored_by", "target": "Lu Yu", "description": "Model: by."}
    return {
        "id": id,
        "entities": [{"name": "Lu Yu", "summary": "Model: a writer."}],
        "claims": [{"name": "Cool water", "summary": "Model: a claim.", "quote": "boiling water"}],
        "relations": [relation],
    }


def _chat(request):
    if job_of(request.text) == "profile" and "I am" in (said := section(request.text, "User")):
        role = re.search(r"I am an? (\w+)", said)[1]
        return {"updates": [{"path": "role", "value": role}, {"path": "goals", "value": [said]}]}
    if job_of(request.text) != "answer":
        return note_for(request.text)
    if len(request.body["messages"]) > 1:
        return "It is `charge` (store/billing.py:6)."
    if "By the way" in request.text.rpartition("The user says")[2]:
        parent = re.search(r'"id": "([^"]+)"', section(request.text, "This conversation"))[1]
        proposal = {"parentId": parent, "label": "Taxes", "reason": "It is another subject."}
        return Reply(tools=[("propose_branch", proposal)])
    return Reply(tools=[("explain", {"node": "charge"})])
