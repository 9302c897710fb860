"""Measuring tokens as a protocol says."""
