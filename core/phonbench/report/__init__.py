"""Pages and figures that leave the program."""
