"""The remote store (`--store`), through which machines share graphs, prose and replies.

Only `files` and `check_store` import fsspec, and only once a store is set.
"""
