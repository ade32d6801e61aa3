"""Timings of the engines against plain baselines. Run `python -m benchmarks`."""
