"""Work that a menu starts. Each errand asks its questions, then runs in the background."""
