"""What the theory defines: methods, measures, families and the statement of a claim."""
