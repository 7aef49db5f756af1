"""What queries return, and how it reads as text and as Markdown."""
