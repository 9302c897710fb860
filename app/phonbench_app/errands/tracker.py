"""Fitting the thesis's formant tracker to a study."""

from phonbench_app.errands.action import Action

ACTIONS: list[Action] = []
