"""An agent does the reading, over MCP."""

import jsonschema

from support.mcp_client import agent_in

ASKED = {"question": "Where do we trust user input?"}


def test_an_agent_plans_reads_and_accepts(new):
    def review(claims):
        answer = plan = agent.json("snapshot_plan", **ASKED)
        read = []
        while batch := answer["batch"]:
            paths = [each["path"] for each in batch["files"]]
            read += paths
            own = [each for each in claims if each["path"] in paths]
            ids = {"planId": plan["planId"], "batchId": batch["batchId"]}
            answer = agent.json("snapshot_accept", **ASKED, **ids, claims=own)
        return read, [(f["path"], f["state"]) for f in answer["backlog"]["findings"]]

    with agent_in(new.root, "--tools", "snapshot,code") as agent:
        claim = new.judgement("app/money.py", 4)
        schema = agent.tools()["snapshot_accept"].input_schema
        jsonschema.validate(ASKED | {"planId": "", "batchId": "", "claims": [claim]}, schema)
        assert review([claim])[1] == [("app/money.py", "new")]
        assert "(agent-semantic, fresh)" in agent.ask("explain", node="parse")
        assert review([]) == ([], [("app/money.py", "kept")])

        new.append("app/money.py")
        assert agent.json("snapshot_status")["changed"] == ["app/money.py"]
        plan, before = agent.json("snapshot_plan", **ASKED), new.path.read_bytes()
        assert plan["batch"]["earlierFindings"][0]["path"] == "app/money.py"
        ids = {"planId": plan["planId"], "batchId": "batch-001"}
        refusal = agent.ask("snapshot_accept", **ASKED, **ids, claims=[claim], fails=True)
        assert "app/money.py: you read other content" in refusal
        assert new.path.read_bytes() == before
        assert review([new.judgement("app/money.py", 4, statement="In other words.")]) == (
            ["app/money.py", "app/text.py"],
            [("app/money.py", "kept")],
        )
