"""Commands that make files for other tools and for papers."""
