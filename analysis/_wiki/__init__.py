"""A folder of Markdown as a wiki: which files it has, what each page says, and where links lead."""
