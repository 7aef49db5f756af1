"""What one file says about itself: plain values that depend on its bytes alone.

`expressions` is the small language-neutral vocabulary that the linker evaluates, `model` holds
definitions, scopes and sites, `uses` the places where names are used, and `builder` is how an
extractor writes them.
"""
