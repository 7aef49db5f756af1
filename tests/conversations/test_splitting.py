"""The split guard, and proposals that wait for the user."""

import uuid

import pytest

from insight import InsightError
from insight.knowledge.conversations import Change, SplitCheck


def can_split_at(talk, id, turns):
    talk.tree.update_meta(id, turn_count=turns)
    return talk.guard.check_can_split(id).can_split


def test_an_unknown_conversation_cannot_split(talk):
    for id in (str(uuid.UUID(int=7)), "nonsense"):
        check = talk.guard.check_can_split(id)
        assert not check.can_split and id in check.reason


def test_a_split_needs_three_turns(talk, ids):
    assert not can_split_at(talk, ids.a, 2)
    assert "needs 3 turns" in talk.guard.check_can_split(ids.a).reason
    assert can_split_at(talk, ids.a, 3)
    assert talk.guard.check_can_split(ids.a) == SplitCheck(True, None)


def test_each_conversation_has_its_own_cooldown_which_outlives_the_process(talk, reopen, ids):
    talk.guard.record_split(ids.a, 3)
    assert not can_split_at(reopen(), ids.a, 7)
    assert "5 turns since" in talk.guard.check_can_split(ids.a).reason
    assert can_split_at(reopen(), ids.a, 8)
    assert can_split_at(talk, ids.b, 3)


def test_both_numbers_can_be_set(reopen, ids):
    talk = reopen(min_turns=0, cooldown_turns=1)
    assert can_split_at(talk, ids.a, 0)
    talk.guard.record_split(ids.a, 0)
    assert [can_split_at(talk, ids.a, turns) for turns in (0, 1)] == [False, True]


def test_a_split_is_proposed_and_confirmed_by_another_process(talk, reopen, ids, heard):
    with pytest.raises(InsightError, match="needs 3 turns"):
        talk.propose_split(ids.b, "Tax", "Too soon.")
    talk.tree.update_meta(ids.b, turn_count=3)
    talk.propose_split(ids.b, "Tax", "Replaced by the next.")
    proposal = talk.propose_split(ids.b, "Tax", "A side question.", "money")
    assert (proposal.parent_id, proposal.suggested_label) == (ids.b, "Tax")
    assert (proposal.suggested_scope, proposal.reason) == ("money", "A side question.")
    assert reopen().proposals() == heard.splitProposal[1:] == [proposal]
    assert talk.tree.get(ids.b).children == []

    child = reopen().confirm_split(proposal.id)
    assert (child.parent_id, child.label, child.scope) == (ids.b, "Tax", "money")
    assert talk.memory.read_scope(child.id) == "About Tax, not b."
    assert not talk.guard.check_can_split(ids.b).can_split
    with pytest.raises(InsightError, match="no open proposal"):
        talk.confirm_split(proposal.id)


def test_an_update_is_confirmed_by_another_process(talk, reopen):
    talk.profile.write_core("role", "replaced by the next")
    proposal = talk.profile.write_core("role", "admin")
    assert reopen().confirm_update(proposal.id) == Change("role", "guest", "admin")
    assert (talk.profile.read_core("role"), talk.proposals()) == ("admin", [])


def test_dismissing_changes_neither_tree_nor_profile(talk, ids):
    talk.tree.update_meta(ids.a, turn_count=3)
    before = talk.tree.list_all(), talk.profile.read_core()
    talk.dismiss_split(talk.propose_split(ids.a, "Tax", "Why not.").id)
    talk.dismiss_update(talk.profile.write_core("role", "admin").id)
    assert (talk.tree.list_all(), talk.profile.read_core()) == before
    assert talk.proposals() == []
    assert talk.guard.check_can_split(ids.a).can_split


def test_state_from_a_later_version_is_refused(talk, base, ids):
    (base / "state.json").write_text('{"version": 99}')
    with pytest.raises(InsightError, match="later Insight"):
        talk.proposals()
