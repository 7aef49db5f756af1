"""Bring a node id written by a model or another tool into the form `<type>:<path>[:<name>]`."""

from ._json import JsonView
from ._vocabulary import NODE_TYPES, slug

_PREFIXES = {name: name for name in NODE_TYPES} | {"func": "function"}


def normalize_id(id: str, node: JsonView) -> str:
    """The canonical id, given the node's `type`, `filePath`, `name` and `parentFlowSlug`."""
    type_, path = _text(node, "type"), _text(node, "filePath")
    flow = _text(node, "parentFlowSlug")
    if path and type_ in NODE_TYPES and _spells_out(id, type_, path, flow):
        return id
    id = id.strip()
    if not id:
        return id
    prefix, rest = _peel(id)
    is_located_step = type_ == "step" and bool(path)
    if prefix:
        return _locate_step(prefix, rest, path) if is_located_step else f"{prefix}:{rest}"
    if type_ not in NODE_TYPES:
        return id
    if type_ in ("function", "class") and path and (name := _text(node, "name")):
        return f"{type_}:{path}:{name}"
    if is_located_step:
        step = slug(rest.replace(":", " "))
        return f"step:{flow}:{path}:{step}" if flow else f"step:{path}:{step}"
    if path and id.startswith(f"{path}:"):
        return f"{type_}:{id}"
    return f"{type_}:{rest}"


def _text(node: JsonView, key: str) -> str:
    value = node.get(key)
    return value if isinstance(value, str) else ""


def _spells_out(id: str, type_: str, path: str, flow: str) -> bool:
    """Whether the id already holds the node's own type and path, and so is right as it stands.

    Trimming and peeling would damage the ids of real files named `config`, `file:x.py` or `a `.
    """
    if type_ != "step":
        head = f"{type_}:{path}"
        return id == head or id.startswith(f"{head}:")
    if id != id.strip():
        return False
    if flow and id.startswith(f"step:{flow}:{path}:"):
        return True
    before, found, step = id.partition(f":{path}:")
    prefix, _, written_flow = before.partition(":")
    doubled = written_flow == "step"
    return bool(found) and prefix == "step" and not doubled and ":" not in written_flow + step


def _peel(id: str) -> tuple[str, str]:
    """Discard foreign and doubled prefixes; give the one that counts, if any, and the rest."""
    parts = id.split(":")
    last = len(parts) - 1
    at = 0
    while at < last and parts[at]:
        doubled = at + 1 < last and parts[at + 1] in _PREFIXES
        if parts[at] in _PREFIXES and not doubled:
            return _PREFIXES[parts[at]], ":".join(parts[at + 1 :])
        at += 1
    return "", ":".join(parts[at:])


def _locate_step(prefix: str, rest: str, path: str) -> str:
    """Put the path between the last two other parts, which are the flow's slug and the step's."""
    # The path is cut out whole first, since it may hold colons itself.
    others = f":{rest}:".replace(f":{path}:", ":").split(":")[1:-1]
    *flows, step = [part for part in others if part != path] or [""]
    flow = flows[-1:]
    if flow and flow[0] in _PREFIXES and (prefix != "step" or flow == ["step"]):
        flow = []  # It would be read back as a doubled prefix.
    return ":".join([prefix, *flow, path, step.rstrip()])
