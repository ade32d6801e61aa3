"""The simplifier for print. It is untrusted: a law that it shortens owes a proof."""
