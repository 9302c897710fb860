"""The public functions. Each command is a thin shell over one of them, and the window calls them too."""
