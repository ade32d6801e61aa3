"""Finding certificates. Nothing here is trusted."""
