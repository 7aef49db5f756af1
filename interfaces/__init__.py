"""The ways in: each parses a request, calls one function and renders the result."""
