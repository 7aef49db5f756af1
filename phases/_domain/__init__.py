"""The domain graph: what an application does, as domains, flows and steps."""
