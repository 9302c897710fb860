"""Finders of glottal pulses."""
