"""What tells one synthetic speaker from another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Voice:
    f0_hz: float = 115.0
    formant_scales: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)  # F1–F4 over a 17.5 cm tract's
    bandwidth_scale: float = 1.0
    open_quotient: float = 0.6
    pulse_skew: float = 2.2
    tilt_corner_hz: float = 3000.0  # above it the source falls by a further 6 dB an octave
    breath_db: float = -35.0  # glottal noise, relative to the vowels
    jitter: float = 0.004  # SD of each period, as a share of it
    shimmer: float = 0.02
    intonation: float = 0.08  # SD of log F0
    creak_p: float = 0.0  # chance that a vowel ends in creak
    nasality: float = 0.0  # nasal coupling that remains in oral sounds, 0–1
    tracheal_coupling: float = 0.0  # strength of the subglottal poles in modal voice, 0–1
    variability: float = 0.3  # how far each sound strays from its textbook form; 1 is casual speech
    tempo: float = 1.0  # durations are divided by it

    @property
    def tract_scale(self) -> float:
        return (self.formant_scales[2] + self.formant_scales[3]) / 2


MAN = Voice()
WOMAN = Voice(205.0, (1.16, 1.19, 1.17, 1.17), 1.15, open_quotient=0.7, tilt_corner_hz=2200.0, breath_db=-30.0)
CHILD = Voice(265.0, (1.3, 1.33, 1.32, 1.3), 1.3, open_quotient=0.68, tilt_corner_hz=2500.0, breath_db=-30.0)
