"""Checks of a room, an input and a take, and the end of speech."""
