"""The outline tier: languages that are read by a tree-sitter query and one shared extractor.

Each has a module here that exposes `LANGUAGE`. No types are followed, so a call is resolved only
where scope or an import settles it. `docs/adding-a-language.md` lists a query's captures.
"""
