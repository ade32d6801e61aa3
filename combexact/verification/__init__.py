"""Claims against enumeration: cases, thresholds, counterexamples."""
