"""What the dashboard draws. Each answer is a small part of the graph, aggregated here."""
