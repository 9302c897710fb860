"""Formant trackers."""
