"""The `blocks` engine, which counts the law of any matrix on a decision diagram."""
