"""The kit that every language uses to lower a syntax tree to facts.

- `syntax`: parsing, and functions that pick out a node's parts.
- `visitor`: the walk itself, which calls a handler for each type of node.
- `frames`: what the walk knows of the function and the type that it is in.
- `walker`: scopes, names, definitions, bodies and calls.
- `narrowing`: takes a condition apart into the tests that it implies.
- `namespaces`: a walker for languages whose namespaces span files.

A language has one subclass of `Walker`, which holds its state. Its rules are plain functions,
`on_<node type>(walk, node)`, in as many modules as they need, and `handlers_in` collects them.

Whatever is written in the source goes through the walker's method for it, with its node: `name`,
`member`, `call`, `define`, `declare`, `variable`, `decorate` and `visit_string`. The builder,
`walk.out`, is for what the syntax only implies.
"""
