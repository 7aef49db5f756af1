"""`insight mcp`: tools for agents, over standard input and output."""
