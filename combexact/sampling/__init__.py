"""Points that meet hypotheses: every one, chosen ones and smaller ones. They prove nothing."""
