"""What a finished graph is used for: its freshness, queries, libraries, snapshots and talk."""
