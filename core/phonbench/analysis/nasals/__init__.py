"""Telling nasals apart: the features of Wang 2003, and what the default classifier hears."""
