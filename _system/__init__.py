"""What depends on the operating system or the interpreter. A port starts here."""
