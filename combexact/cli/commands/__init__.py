"""One module for each command, which it defines as the function `command`."""
