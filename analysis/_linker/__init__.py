"""The one linker: it evaluates each file's facts against the others' and yields links.

It knows no language. Each file is linked by an evaluator of its own, so a file's links do not
depend on which files were linked before it, and the questions it asked of the project are exactly
what its links depend on.
"""
