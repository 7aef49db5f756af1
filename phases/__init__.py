"""What each phase does, as plain functions of the run and of earlier phases' outputs.

`_build`, `_domain`, `_wiki` and `_audit` hold each flow's phases. They share `_prose` (a model's
part), `_heuristics` (layers and a tour with no model), `_rules` (the format's contract) and
`_remote` (the store that machines share).
"""
