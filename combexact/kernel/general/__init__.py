"""Proofs about any error matrix, by rules for finite sets."""
