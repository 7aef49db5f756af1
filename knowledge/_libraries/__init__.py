"""Graph libraries: small graphs about any subject, and the code graph as one more, read-only."""
