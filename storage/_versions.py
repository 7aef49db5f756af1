"""Versions of Insight's own code. They are digests, so nobody has to remember to raise one."""

from ._digests import code_version, digest_of


def analysis_version() -> str:
    """The version of the code that turns files into facts and links."""
    return code_version("analysis")


def pipeline_version() -> str:
    """The version of all the code that a graph depends on."""
    return digest_of(analysis_version(), code_version("phases", "schemas", "storage", "prompts"))
