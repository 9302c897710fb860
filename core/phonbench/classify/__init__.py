"""Naming a consonant's place of articulation."""
