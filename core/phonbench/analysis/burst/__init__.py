"""Measures of a stop's burst."""
