"""The claim format, the bundled statements and the families' terms."""
