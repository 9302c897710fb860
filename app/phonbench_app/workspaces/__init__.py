"""The arrangements of panels that fill the window."""
