"""The search for proofs and counterexamples. A mistake here can only lose a proof."""
