"""The search for a family's law and for the proof of a claim about it. Nothing here is trusted."""
