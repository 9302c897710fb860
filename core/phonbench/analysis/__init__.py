"""Measurements on recordings, with a folder for each subject."""
