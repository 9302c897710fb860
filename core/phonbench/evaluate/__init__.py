"""How far two sets of measurements disagree."""
