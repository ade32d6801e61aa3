"""The narrator: what the kernel accepted, in sentences and displayed formulas."""
