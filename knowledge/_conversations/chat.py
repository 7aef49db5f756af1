"""A user's conversations about one project, as the commands see them."""

from functools import partial
from typing import Self, get_args

from msgspec import Struct

from ...llm._errors import NoReplyError, OverBudgetError
from ...llm._model import Model
from ...schemas._errors import InsightError
from .._project import Project
from .._queries.context import clipped
from .._queries.session import Session
from ..queries import Codebase
from .answering import Answering, Output, ToolCall, complete
from .builtin import PROFILE, skills_for
from .citations import Citation
from .engine import Conversations
from .lookup import conversation_named
from .notes import as_dialogue
from .state import changing_state, read_state
from .transcripts import store_of
from .tree import MAX_LABEL_CHARACTERS
from .values import Conversation, Policy, Record, now, redacted

MAX_QUESTION_CHARACTERS = 50_000
# Older turns reach the model through the summary.
RECENT_RECORDS = 8


class Reply(Struct, rename="camel"):
    answer: str
    citations: list[Citation]
    skill: str | None
    tool_calls: list[ToolCall]


class Chat:
    """The conversations as one command uses them. Leaving the block saves pending updates."""

    def __init__(
        self, project: Project, model: Model | None, output: Output, policy: Policy | None
    ) -> None:
        self.store, self.model = store_of(project), model
        self.talk = Conversations(self.store, model and partial(complete, model), schema=PROFILE)
        self._project, self._output = project, output
        self._policy: Policy | None = policy
        self._session = Session(project)
        self._here: str | None = None
        """The current conversation, kept here so that another terminal cannot move this one."""
        for skill in skills_for(Codebase(self._session)):
            self.talk.skills.register(skill)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.talk.flush_bubbles()
        self._session.close()
        if self.model:
            self.model.close()

    def find(self, name: str | None) -> Conversation:
        """The conversation with this name, or else the current one."""
        everything = self.talk.tree.list_all()
        if name is not None:
            return conversation_named(everything, name)
        wanted = self._here or read_state(self.store).current
        # The user may have deleted the current one's folder, or even the root's.
        found = [each for each in everything if each.id == wanted] or everything
        return found[0] if found else self.talk.tree.get_root()

    def begin(self, name: str | None) -> Conversation:
        """Like `find`, but the first use creates the root, which is named after the project."""
        self._project.require_graph()
        if name is None:
            with self.store.locked():
                if not self.talk.tree.list_all():
                    label = self._project.root.name.strip() or "Root"
                    self.talk.tree.create_root(clipped(label, MAX_LABEL_CHARACTERS))
                self.talk.profile.init()
        return self.find(name)

    def switch(self, target: Conversation) -> Conversation:
        _require_active(target)
        if (left := self.find(None)).id != target.id:
            self.talk.switch(left.id, target.id)
        with changing_state(self.store) as state:
            state.current = self._here = target.id
        return target

    def branch(
        self, parent: Conversation, label: str, scope: str | None, policy: Policy | None
    ) -> Conversation:
        """Create a branch and go there. The split guard restrains the model, and not the user."""
        metadata = {"inherit": policy} if policy else None
        child = self.talk.prepare_child_spawn(parent.id, label, scope=scope, metadata=metadata)
        return self.switch(child)

    def archive(self, conversation: Conversation) -> Conversation:
        """Archive a conversation. If it is the current one, go to its nearest active ancestor."""
        archived = self.talk.tree.archive(conversation.id)
        above = [e for e in self.talk.tree.get_ancestors(archived.id) if e.status == "active"]
        if above and self.find(None).id == archived.id:
            self.switch(above[0])
        return archived

    def ask_once(self, question: str) -> Reply:
        """Answer outside any conversation, storing nothing."""
        self._project.require_graph()
        answering = Answering(self._session, None, self._output)
        try:
            return self._answer(answering, question, {"Profile": self.talk.profile.read_core()})
        except NoReplyError as error:
            raise InsightError(_failure(error)) from None

    def ask(self, conversation: Conversation, question: str) -> Reply:
        """Take a turn. The question is stored before the model is asked, so nothing loses it."""
        id, memory = _require_active(conversation).id, self.talk.memory
        known = self._context(conversation)
        memory.append_record(id, Record("user", question, now()))
        answering = Answering(self._session, self.talk, self._output)
        try:
            reply = self._answer(answering, question, known)
        except (NoReplyError, InsightError, KeyboardInterrupt, BrokenPipeError) as error:
            failure = _failure(error)
            if part := answering.draft.text:
                memory.append_record(id, Record("assistant", part, now(), {"incomplete": True}))
            memory.append_record(id, Record("system", failure, now()))
            if isinstance(error, KeyboardInterrupt | BrokenPipeError):
                raise
            raise InsightError(
                f"{failure} Your question is kept in {conversation.label}."
            ) from None
        metadata = redacted({"citations": reply.citations, "skill": reply.skill})
        self.talk.after_turn(id, question, reply.answer, metadata=metadata, user_is_recorded=True)
        self.talk.flush_bubbles()
        return reply

    def _answer(self, answering: Answering, question: str, known: dict[str, object]) -> Reply:
        assert self.model
        skill = self.talk.skills.match(question)
        answering.run(self.model, question, skill, known)
        draft = answering.draft
        return Reply(draft.text, draft.citations, skill.name if skill else None, answering.calls)

    def _context(self, conversation: Conversation) -> dict[str, object]:
        """Gather what the model is told before the question, by title."""
        talk, id = self.talk, conversation.id
        remembered = conversation.metadata.get("inherit")
        policy = self._policy or (remembered if remembered in get_args(Policy) else None)
        context, records = talk.assemble(id, policy), talk.memory.read_records(id)
        linked = talk.tree.get_each(conversation.refs)
        recent = records[-RECENT_RECORDS:]
        return {
            "Profile": context.core,
            "This conversation": {
                "id": id,
                "label": conversation.label,
                "canBranch": talk.guard.check_can_split(id).can_split,
            },
            "Its scope": context.scope,
            "Its branches": talk.memory.read_index(id),
            "Inherited summaries": "\n\n---\n\n".join(context.memories),
            "Summaries of linked conversations": "\n\n---\n\n".join(
                f"{each.label}\n{talk.memory.read_memory(each.id)}" for each in linked
            ),
            "Its summary": context.current_memory,
            f"Its last {len(recent)} messages, of {len(records)}": as_dialogue(recent),
        }


def valid_question(question: str) -> str:
    if not 0 < len(question := question.strip()) <= MAX_QUESTION_CHARACTERS:
        raise InsightError(f"Give a question of 1 to {MAX_QUESTION_CHARACTERS:,} characters.")
    return question


def _require_active(conversation: Conversation) -> Conversation:
    if conversation.status == "archived":
        raise InsightError(
            f"{conversation.label} is archived. To go on from it, run "
            f"`insight chat branch LABEL --from {conversation.id}`."
        )
    return conversation


def _failure(error: BaseException) -> str:
    if isinstance(error, OverBudgetError):
        return f"No full answer: the next request could go {error}. Raise it."
    if isinstance(error, NoReplyError):
        return f"No full answer: {error}. Ask again, or ask for less."
    return str(error) if isinstance(error, InsightError) else "Interrupted."
