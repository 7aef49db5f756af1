"""The work behind `knowledge.queries`: a module for each question, and what they share."""
