"""Other tools' files, in and out, and figures for papers."""

from phonbench_app.errands.action import Action

ACTIONS: list[Action] = []
