"""The `kg` set: the eight tools of graph libraries. Answers are JSON."""

import json
import logging
from functools import partial

from ....knowledge._libraries.code import KgCall, call_with_code
from ....knowledge._libraries.settings import DISABLED, libraries_enabled, store_for
from ....knowledge._libraries.tools import CODE, KG_TOOLS, Libraries
from ....knowledge._queries.session import Session
from ....knowledge._tools import Tool
from ....schemas._errors import InsightError
from ....schemas._json import Json
from .._tool_sets import Reply, ServedTool, ServerContext


def tools(context: ServerContext) -> list[ServedTool]:
    if not libraries_enabled():
        logging.getLogger(__name__).warning(DISABLED)
        return []
    live = context.live
    store, index = store_for(live.project, context.kbs_dir), Session(live.project)

    def with_current_code(call: KgCall) -> Json:
        try:
            answer, warning = live.when_current(lambda: call_with_code(call, store, index))
        except InsightError as error:
            return call(Libraries(store, error))
        return answer | {"warning": warning} if warning else answer

    def reply(tool: Tool[Libraries, Json], arguments: Json) -> Reply:
        call = tool.bind(arguments)
        # The user's own libraries need not wait for the code graph. Only the list names none.
        reads_code = arguments.get("lib", CODE) == CODE
        answer = with_current_code(call) if reads_code else call(Libraries(store))
        text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return Reply(text, failed="error" in answer)

    return [ServedTool(tool, partial(reply, tool)) for tool in KG_TOOLS]
