"""The commands. The module `x` holds the function or group `x`, and is imported only when used."""
