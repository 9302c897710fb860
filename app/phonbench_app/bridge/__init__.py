"""Qt signals over the core's study, and the threads that keep the window from waiting."""
