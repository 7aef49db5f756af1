"""Terraform: resources, modules and values, named by their addresses within one folder."""

from tree_sitter import Node

from ..._facts.expressions import Ref
from ..._lowering.syntax import child_of, children_of, first_line, lines_of
from .imports import Find
from .outline import Outline
from .walker import FormatWalker

# For each block: the start of its address, its number of labels, its node type and its role.
_BLOCKS = {
    "data": (["data"], 2, "resource", "Terraform data source"),
    "ephemeral": (["ephemeral"], 2, "resource", "Terraform resource"),
    "module": (["module"], 1, "resource", "Terraform module"),
    "output": (["output"], 1, "config", "Terraform output"),
    "resource": ([], 2, "resource", "Terraform resource"),
    "variable": (["var"], 1, "config", "Terraform variable"),
}
_NOT_ADDRESSES = frozenset({"count", "each", "path", "self", "terraform"})
_OWN_FOLDER = "${path.module}/"


def read(outline: Outline, text: str) -> None:
    _TerraformWalker(outline, text).read("hcl")


class _TerraformWalker(FormatWalker):
    def on_config_file(self, node: Node) -> None:
        for body in children_of(node, "body", "ERROR"):
            for block in children_of(body, "block"):
                self._block(block)

    def _block(self, node: Node) -> None:
        words = [
            self.text(each).strip('"') for each in children_of(node, "identifier", "string_lit")
        ]
        attributes = {
            self.child_text(each, "identifier"): each
            for each in children_of(child_of(node, "body"), "attribute")
        }
        if words == ["locals"]:
            for name, attribute in attributes.items():
                self._part(attribute, f"local.{name}", "config", "Terraform local value", "")
        elif words and words[0] in _BLOCKS and len(words) - 1 == _BLOCKS[words[0]][1]:
            start, _, kind, role = _BLOCKS[words[0]]
            address = ".".join([*start, *words[1:]])
            # Only a variable's or an output's description is written for the reader of the code.
            doc = self._literal(attributes.get("description")) if kind == "config" else ""
            part = self._part(node, address, kind, role, doc or self._comment(node))
            source = self._literal(attributes.get("source"))
            if words[0] == "module" and source.startswith(("./", "../")):
                folder = self.outline.find(Find.TERRAFORM, source)
                self.outline.share(Find.TERRAFORM.value, f"{address} source", folder)
                self.outline.include(source, folder, first_line(node))
                self.outline.link("deploys", part, folder, first_line(node))
        else:
            self.visit_children(node)

    def _literal(self, attribute: Node | None) -> str:
        written = self.text(child_of(attribute, "expression"))
        return written[1:-1] if written.startswith('"') else ""

    def _comment(self, block: Node) -> str:
        """The comment above, unless it is code that was commented out. The first is no sibling."""
        is_first = block.prev_named_sibling is None and block.parent is not None
        comment = self.comment_above(block.parent if is_first and block.parent else block)
        return "" if "=" in comment else comment

    def _part(self, node: Node, address: str, kind: str, role: str, doc: str) -> int:
        part = self.outline.part(address, kind, role, lines_of(node), doc=doc)
        self.outline.share(Find.TERRAFORM.value, address, self.outline.value_of(part))
        self.visit_inside(part, node)
        return part

    def on_expression(self, node: Node) -> None:
        """The grammar leaves the steps of `a.b[0].c` side by side, among an operation's too."""
        steps: list[str] = []
        for each in node.named_children:
            if each.type == "get_attr" and steps:
                steps.append(self.child_text(each, "identifier"))
                continue
            if each.type != "index":
                self._refer(steps, node)
                steps = [self.text(each)] if each.type == "variable_expr" else []
            self.visit(each)
        self._refer(steps, node)

    on_binary_operation = on_unary_operation = on_expression

    def on_quoted_template(self, node: Node) -> None:
        if self.source.startswith(_OWN_FOLDER.encode(), node.start_byte + 1):
            file = self.outline.find(Find.BESIDE, self.text(node)[1 + len(_OWN_FOLDER) : -1])
            self.outline.link("depends_on", self.definition, file, first_line(node))
        self.visit_children(node)

    def _refer(self, steps: list[str], node: Node) -> None:
        if len(steps) < 2 or steps[0] in _NOT_ADDRESSES:
            return
        address = ".".join(steps[: 3 if steps[0] in ("data", "ephemeral") else 2])
        targets = [self._declared(address)]
        if steps[0] == "module" and len(steps) > 2:
            folder = self._declared(f"{address} source")
            targets.append(self.outline.member(folder, f"output.{steps[2]}"))
        for target in targets:
            self.outline.link("depends_on", self.definition, target, first_line(node))

    def _declared(self, address: str) -> Ref:
        return self.outline.member(self.outline.find(Find.TERRAFORM, "."), address)
