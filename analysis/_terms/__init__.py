"""The words of a text, and the terms by which a file's whole text is searched."""
