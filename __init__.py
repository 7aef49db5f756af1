"""AgentTeam Insight turns a repository into a knowledge graph."""
