"""The rules that lead from a family's definition to its law, and from the law to a claim."""
