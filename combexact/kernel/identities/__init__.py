"""The only code that can say "proved". docs/checker.md says why each rule is sound."""
