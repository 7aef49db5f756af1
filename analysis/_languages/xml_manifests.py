"""Reads a build tool's XML manifest, such as Maven's or MSBuild's."""

from xml.etree import ElementTree

from .language import ProjectView


def read_xml(project: ProjectView, path: str) -> ElementTree.Element:
    """The root element. A manifest that is not XML is reported, and read as an empty one."""
    try:
        return ElementTree.fromstring((project.read(path) or "").strip())
    except (ElementTree.ParseError, ValueError) as error:
        project.report(path, f"not valid XML ({error}); its dependencies are not followed")
        return ElementTree.Element("")
