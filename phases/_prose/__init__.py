"""A model's part in any flow: asking it, and carrying what it wrote from one graph to the next."""
