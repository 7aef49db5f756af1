"""The phases of `insight build`, a module each. `flows/_order.py` has their order."""
