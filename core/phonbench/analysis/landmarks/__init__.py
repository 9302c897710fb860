"""Finders of releases, closures and voice onsets."""
