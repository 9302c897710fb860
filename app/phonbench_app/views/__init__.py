"""Plots. They draw what the core computed, and forward gestures to it."""
