"""Verified snapshots: statements tied to the bytes they are about, and plans to keep them true."""
