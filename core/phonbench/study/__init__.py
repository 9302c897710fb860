"""A folder of recordings, what people marked in it, and the state of someone working on it."""
