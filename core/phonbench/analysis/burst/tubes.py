"""Resonances of the cavities on either side of a constriction, as uniform tubes (Hasegawa-Johnson 1996, §2.2, §2.3)."""

SOUND_CM_PER_S = 35_400.0


def front_cavity_length_cm(resonance_hz: float) -> float:
    return SOUND_CM_PER_S / (4 * resonance_hz)


def front_cavity_resonances_hz(length_cm: float, ceiling_hz: float = 8000.0) -> list[float]:
    """A tube open at the lips resonates at odd multiples of a quarter wave (eq. 2.31)."""
    first_hz = SOUND_CM_PER_S / (4 * length_cm)
    return [multiple * first_hz for multiple in range(1, int(ceiling_hz / first_hz) + 1, 2)]


def back_cavity_resonances_hz(length_cm: float, ceiling_hz: float = 8000.0) -> list[float]:
    """A tube closed at both ends resonates at multiples of a half wave (eq. 2.38)."""
    if length_cm <= 0:
        return []
    first_hz = SOUND_CM_PER_S / (2 * length_cm)
    return [multiple * first_hz for multiple in range(1, int(ceiling_hz / first_hz) + 1)]
