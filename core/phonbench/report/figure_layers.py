"""The layers that a figure can have."""

AUTOMATIC_LAYERS = ("roots", "bands", "tracks", "pulses", "f0", "landmarks")
LAYERS = ("waveform", "spectrogram", *AUTOMATIC_LAYERS, "marks", "judges", "tiers")
DEFAULT_LAYERS = ("waveform", "spectrogram", "bands", "tracks", "landmarks", "marks", "tiers")
