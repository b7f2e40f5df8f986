"""Measurements of speed, memory, load and faithfulness: `python -m benchmarks --help`."""
