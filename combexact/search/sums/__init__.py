"""Closed forms of sums. Like the search, this is untrusted: the checker proves each answer."""
