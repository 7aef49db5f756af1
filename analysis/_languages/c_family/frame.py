"""Where the walk over a C or C++ file is."""

from ..._facts.model import NONE
from ..._lowering.frames import Frame


class CFrame(Frame):
    namespace: str = ""
    """The path of the innermost named namespace, such as `::a::b`."""
    internal: bool = False
    """Whether the walk is in an unnamed namespace."""
    cls: int = NONE
    """The class whose body the walk is directly in."""
    in_body: bool = False
    """Whether the walk is in a function."""
