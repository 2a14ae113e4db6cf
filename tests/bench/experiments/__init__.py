"""The experiments of accuracy.py. Each takes a Setup and yields its figures."""
