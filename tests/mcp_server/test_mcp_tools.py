"""What the tools offer and answer, through one server that starts with no graph."""

import pytest
from mcp import MCPError

from insight.knowledge._code_tools import CODE_TOOLS
from support.mcp_client import agent_in
from support.repos import make_repo

HUB_USERS = "".join(f"def a_user_with_a_long_name_{n}():\n    hub()\n" for n in range(600))
SHOP = {
    "shop/cart.py": '''
        from .prices import tax

        class Cart:
            def total(self):
                """Adds up the cart."""
                return tax(1)

        def checkout():
            return Cart().total()
    ''',
    "shop/prices.py": 'def tax(amount):\n    """Works out the sales tax."""\n    return amount\n',
    "shop/hub.py": f"def hub(): ...\n{HUB_USERS}",
    "tests/test_cart.py": "from shop.cart import checkout\n\ndef test_pays():\n    checkout()\n",
}
KG = ["libs", "schema", "lookup", "query", "walk", "path", "add_node", "add_edge"]


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    root = make_repo(tmp_path_factory.mktemp("shop"), SHOP)
    with agent_in(root / "shop", "--tools", "code,kg") as agent:
        yield agent


def test_every_tool_is_described_and_says_whether_it_writes(agent):
    tools = agent.tools()
    assert list(tools) == [tool.name for tool in CODE_TOOLS] + [f"kg_{name}" for name in KG]
    assert all(len(tool.description) > 40 for tool in tools.values())
    writers = [name for name, tool in tools.items() if not tool.annotations.read_only_hint]
    assert writers == ["kg_add_node", "kg_add_edge"]
    assert tools["kg_add_edge"].input_schema["required"] == ["lib", "from", "to", "type"]
    assert tools["kg_walk"].input_schema["properties"]["maxDepth"]["default"] == 3


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("explore", {"question": "how is sales tax worked out"}, "return amount"),
        ("impact", {"node": "tax"}, "checkout"),
        ("tests", {"node": "tax"}, "test_pays"),
        ("search", {"text": "sales taxes"}, "shop/prices.py:1"),
        ("search", {"text": "tax on a lunar orbit", "language": "python"}, "Weak match"),
        ("locate", {"text": "`tax` is wrong\n" + "It is too low. " * 500}, "`tax` is named"),
        ("explain", {"node": "Cart.total"}, "return tax(1)"),
        ("callers", {"node": "tax"}, "Cart.total  shop/cart.py:6"),
        ("callees", {"node": "checkout", "limit": 5}, "Cart.total"),
        ("references", {"node": "Cart.total", "role": "call"}, "call in checkout"),
        ("definition", {"position": "shop/hub.py:1:5"}, "hub is declared at"),
        ("routes", {"unmatched": True}, "No unmatched request"),
        ("path", {"source": "checkout", "target": "tax"}, "Cart.total calls tax"),
        ("overview", {}, "Read in this order"),
        ("diff", {"revision": "HEAD"}, "HEAD"),
    ],
)
def test_code_tools_answer(agent, tool, arguments, expected):
    assert expected in agent.ask(tool, **arguments)


@pytest.mark.parametrize("node", ["hub", "shop/hub.py"])
def test_no_answer_about_a_hub_passes_4000_tokens(agent, node):
    for tool in CODE_TOOLS:
        arguments = dict.fromkeys(tool.schema["required"], node)
        arguments |= {"position": "shop/hub.py:1:5"} if "position" in arguments else {}
        assert len(agent.ask(tool.name, **arguments)) < 4000 * 3
    assert "of 600" in agent.ask("callers", node="hub")
    assert len(agent.ask("kg_lookup", lib="code", id="function:shop/hub.py:hub")) < 4000 * 3


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("callers", {}, "Call it again with: node, limit (optional)"),
        ("callers", {"node": 7}, "Expected `str`, got `int` - at `$.node`"),
        ("callers", {"node": "tax", "limit": 0}, ">= 1"),
        ("callers", {"node": "tax", "depth": 2}, "unknown field `depth`"),
        ("callers", {"node": "chekout"}, "checkout"),
        ("search", {"text": "x" * 100_000}, "length <= 1000"),
        ("kg_walk", {"lib": "code"}, "missing required field `start`"),
        ("kg_walk", {"lib": "code", "start": "a", "direction": "up"}, "out, in or both"),
        ("kg_add_node", {"lib": "code", "id": "a", "type": "t"}, "read-only"),
    ],
)
def test_a_mistake_is_a_tool_error_that_says_what_to_do(agent, tool, arguments, advice):
    assert advice in agent.ask(tool, fails=True, **arguments)


def test_an_unknown_tool_is_a_protocol_error_that_lists_the_others(agent):
    with pytest.raises(MCPError, match=r"Call one of: .*callers") as raised:
        agent.ask("caller", node="tax")
    assert raised.value.code == -32602


def test_calls_at_once_get_their_own_answers_and_lose_no_write(agent):
    def start(tool, **arguments):
        return agent.portal.start_task_soon(agent.client.call_tool, tool, arguments)

    writes = [start("kg_add_node", lib="notes", id=f"n{n}", type="note") for n in range(20)]
    reads = [start("explain", node=f"a_user_with_a_long_name_{n}") for n in range(20)]
    assert {each.result().content[0].text for each in writes} == {'{"ok":true}'}
    assert all(f"_name_{n}()" in each.result().content[0].text for n, each in enumerate(reads))
    ends = {"lib": "notes", "from": "n1", "to": "n2"}
    assert agent.json("kg_add_edge", type="cites", **ends) == {"ok": True}
    assert agent.json("kg_path", **ends) == {"found": True, "path": ["n1", "n2"], "via": ["cites"]}
    code, notes = agent.json("kg_libs")["libs"]
    assert code["readOnly"] and notes == {"name": "notes", "nodes": 20, "edges": 1}
    missing = agent.json("kg_lookup", lib="notes", id="n20", fails=True)
    assert missing["found"] is False and "n20" in missing["error"]
