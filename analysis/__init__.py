"""From files to facts to links: the inventory, the languages and the linker."""
