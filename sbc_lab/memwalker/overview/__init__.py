"""A view of a whole text or section, in place of one answer: its summary, or its contents."""
