"""The Phonbench window."""
