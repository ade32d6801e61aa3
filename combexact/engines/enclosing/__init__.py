"""The `enclose` engine: guaranteed bounds on a law. docs/enclosures.md proves them."""
