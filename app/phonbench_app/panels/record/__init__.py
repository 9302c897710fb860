"""The panels of the Record workspace."""
