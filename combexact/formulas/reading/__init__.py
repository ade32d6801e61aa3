"""Reading the plain and the printed notation, for `parse`."""
