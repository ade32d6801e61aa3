"""`prove`, `recheck` and `summation`: the search, the kernel and the brute force together."""
