"""The formula language: parse, evaluate, convert to SymPy, typeset."""
