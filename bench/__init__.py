"""Benchmarks: one script a workload, each with its peers beside capd in the same run."""
