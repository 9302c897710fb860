"""What makes the shipped models and the demo study. Not installed."""
