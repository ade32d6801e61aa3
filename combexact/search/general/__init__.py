"""The search for proofs about any error matrix."""
