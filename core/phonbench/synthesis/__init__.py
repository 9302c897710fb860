"""A speech synthesiser that returns its true formants, pulses and landmarks."""

from phonbench.synthesis.speech import Speech, speak
from phonbench.synthesis.voice import CHILD, MAN, WOMAN, Voice

__all__ = ["CHILD", "MAN", "WOMAN", "Speech", "Voice", "speak"]
