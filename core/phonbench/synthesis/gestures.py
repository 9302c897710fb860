"""From phones to timed gestures: when the folds vibrate, the tract closes, the velum opens and noise is made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from phonbench.dsp.frames import smoothed
from phonbench.records import Floats, Interval, Landmark
from phonbench.synthesis.inventory import (
    ASPIRATE,
    CONSONANTS,
    GLIDES,
    GLOTTAL_STOP,
    PAUSE,
    TARGETS,
    VOWELS,
    Consonant,
    Place,
)
from phonbench.synthesis.voice import Voice

CONTROL_RATE_HZ = 1000
TYPICAL_MS = {"stop": 65, "affricate": 55, "nasal": 58, "fricative": 90, "flap": 25}
FRICATION_DB = {"labial": -26, "dental": -27, "alveolar": -12, "palatal": -9, "velar": -14}
BURST_DB = {"labial": -20, "dental": -20, "alveolar": -11, "palatal": -10, "velar": -12}
BURST_MS = {"labial": 7, "dental": 9, "alveolar": 14, "palatal": 60, "velar": 22}


class Noise(NamedTuple):
    """Turbulence at a constriction. A burst starts at once and decays; frication swells and fades."""

    start_ms: int
    end_ms: int
    place: Place
    level_db: float
    burst: bool


@dataclass
class Gestures:
    """Tracks have one value a millisecond, and are 0 when off and 1 when fully on."""

    voicing: Floats
    spread: Floats  # the glottis is held open
    aspiration: Floats
    oral: Floats  # sound leaves by the mouth
    murmur: Floats  # the mouth is shut and sound leaves by the nose
    velum: Floats
    creak: Floats
    segments: list[Interval] = field(default_factory=list)
    noises: list[Noise] = field(default_factory=list)
    landmarks: list[Landmark] = field(default_factory=list)


def gain(level_db: float) -> float:
    return float(10 ** (level_db / 20))


class _Planner:
    def __init__(self, phones: Sequence[str], voice: Voice, rng: np.random.Generator) -> None:
        self.phones, self.voice, self.rng = phones, voice, rng
        self.edges_ms = np.cumsum([0, *(self.duration_ms(phone) for phone in phones)]).tolist()
        self.gestures = Gestures(*np.zeros((7, self.edges_ms[-1])))

    def varied(self, typical: float, log_sd: float) -> float:
        return typical * float(np.exp(log_sd * self.voice.variability * self.rng.standard_normal()))

    def happens(self, chance: float) -> bool:
        """Casual speech drops and adds gestures; careful speech does not."""
        return bool(self.rng.random() < chance * (self.voice.variability > 0.5))

    def duration_ms(self, phone: str) -> int:
        if phone in CONSONANTS:
            manner, place, voiced = CONSONANTS[phone]
            released_ms = BURST_MS[place] + (0 if voiced else 35) if manner in ("stop", "affricate") else 0
            spread = 0.42 if manner == "nasal" else 0.28
            tempo = 1 if manner == "flap" else self.voice.tempo**0.6
            return max(15 + released_ms, round(self.varied(TYPICAL_MS[manner] + released_ms, spread) / tempo))
        if phone in VOWELS:
            return max(30, round(self.varied(60 if phone in ("ax", "ix") else 130, 0.38) / self.voice.tempo))
        if phone in (*GLIDES, ASPIRATE, GLOTTAL_STOP, PAUSE):
            return max(25, round(self.varied(150 if phone == PAUSE else 65, 0.3) / self.voice.tempo**0.6))
        raise ValueError(f"the synthesiser does not know the phone {phone!r}")

    def plan(self) -> Gestures:
        gestures, padded = self.gestures, [PAUSE, *self.phones, PAUSE]
        for index, phone in enumerate(self.phones):
            start, end, before, after = self.edges_ms[index], self.edges_ms[index + 1], padded[index], padded[index + 2]
            gestures.segments.append(Interval(start / CONTROL_RATE_HZ, end / CONTROL_RATE_HZ, phone))
            consonant = CONSONANTS.get(phone)
            if phone in TARGETS:
                self.vowel(phone, start, end, after)
            elif consonant is None:
                self.laryngeal(phone, start, end, before)
            elif consonant.manner == "nasal":
                self.nasal(consonant.place, start, end, before, after)
            elif consonant.manner in ("stop", "affricate"):
                self.stop(consonant, start, end, before, after)
            else:
                self.constriction(consonant, start, end)
        for name, typical_ms in dict(voicing=13, spread=45, aspiration=9, oral=7, murmur=9, velum=61, creak=31).items():
            setattr(gestures, name, smoothed(getattr(gestures, name), round(self.varied(typical_ms, 0.4)) | 1))
        return gestures

    def vowel(self, phone: str, start: int, end: int, after: str) -> None:
        gestures = self.gestures
        gestures.voicing[start:end] = self.varied(0.75 if phone in GLIDES else 1, 0.3)
        gestures.oral[start:end] = self.varied(0.6, 0.3) if phone == "l" else 1
        voiceless_next = after in CONSONANTS and not CONSONANTS[after].voiced
        if after == PAUSE or voiceless_next:
            fade_ms = min(end - start, round(self.varied(15 if voiceless_next else 60, 0.6)) + 1)
            gestures.voicing[end - fade_ms : end] *= np.geomspace(1, min(self.varied(0.35, 0.5), 1), fade_ms)
            gestures.spread[end - fade_ms : end] = self.rng.uniform(0, 0.8)
        if self.rng.random() < self.voice.creak_p * (3 if after == PAUSE else 1):
            gestures.creak[self.rng.integers(start, end - 20) : end] = self.rng.uniform(0.4, 1)

    def laryngeal(self, phone: str, start: int, end: int, before: str) -> None:
        gestures = self.gestures
        gestures.oral[start:end] = 1
        if phone == GLOTTAL_STOP:
            gestures.creak[max(start - 15, 0) : end + 15] = 1
            gestures.voicing[start:end] = self.varied(0.4, 0.6)
        elif phone == ASPIRATE:
            gestures.spread[start:end] = 1
            gestures.aspiration[start:end] = self.varied(gain(-21), 0.6)
            if before in TARGETS and self.happens(0.5):
                gestures.voicing[start:end] = self.varied(0.4, 0.4)
        elif before in CONSONANTS and CONSONANTS[before].manner == "nasal":
            gestures.oral[start:end], gestures.murmur[start:end] = 0, 1

    def nasal(self, place: Place, start: int, end: int, before: str, after: str) -> None:
        gestures = self.gestures
        gestures.voicing[start:end] = self.varied(0.9, 0.25)
        gestures.murmur[start:end] = 1
        if after == PAUSE or (after in CONSONANTS and not CONSONANTS[after].voiced):
            gestures.voicing[start:end] *= np.geomspace(1, 0.3, end - start)
        if before == PAUSE or (before in CONSONANTS and not CONSONANTS[before].voiced):
            gestures.voicing[start:end] *= np.geomspace(0.35, 1, end - start)
        if self.rng.random() < self.voice.creak_p:
            gestures.creak[start:end] = self.rng.uniform(0.3, 1)
        lead_ms, lag_ms = round(self.varied(55, 0.6)), round(self.varied(50, 0.7))
        gestures.velum[max(start - lead_ms, 0) : end + lag_ms] = min(1, self.varied(0.6, 0.5))
        if before in TARGETS:
            gestures.landmarks.append(Landmark(start / CONTROL_RATE_HZ, "nasal_closure"))
        if after in TARGETS:
            gestures.landmarks.append(Landmark(end / CONTROL_RATE_HZ, "nasal_release"))
            self.click(end, place)

    def click(self, at_ms: int, place: Place) -> None:
        """Parting lips or tongue often make a faint transient, even with no pressure behind them."""
        if self.happens(0.3):
            self.gestures.noises.append(Noise(at_ms - 2, at_ms + 4, place, self.level_db(-29), burst=True))

    def constriction(self, consonant: Consonant, start: int, end: int) -> None:
        gestures, sibilant = self.gestures, consonant.place in ("alveolar", "palatal")
        gestures.oral[start:end] = min(0.7, self.varied(0.25 if consonant.manner == "flap" else 0.1, 0.7))
        if consonant.voiced:
            gestures.voicing[start:end] = self.varied(0.6, 0.4)
        if consonant.manner == "fricative":
            level_db = FRICATION_DB[consonant.place] - 5 * consonant.voiced
            gestures.noises.append(Noise(start, end, consonant.place, self.level_db(level_db), burst=False))
            gestures.spread[start:end] = 0.4 if consonant.voiced else 0.8
            gestures.aspiration[start:end] = self.varied(gain(-22), 0.8)
            if sibilant and self.happens(0.5):
                gestures.voicing[start + (end - start) // 3 : end] = 0
            if not sibilant:
                self.click(int(self.rng.integers(start + 2, end + 1)), consonant.place)

    def level_db(self, typical_db: float) -> float:
        return typical_db + 5.5 * self.voice.variability * float(self.rng.standard_normal())

    def stop(self, consonant: Consonant, start: int, end: int, before: str, after: str) -> None:
        gestures, place = self.gestures, consonant.place
        aspirated = not consonant.voiced and before != "s" and not self.happens(0.25)
        burst_ms = max(3, round(self.varied(BURST_MS[place] * (1.3 if aspirated else 0.9), 0.4)))
        lag_ms = burst_ms + round(self.varied(35, 0.5) if aspirated else self.varied(3, 0.8))
        release = max(start + 15, end - lag_ms)
        gestures.oral[start:release] = self.varied(0.006, 1.2)
        gestures.oral[release:end] = 1
        if consonant.voiced and self.happens(0.45):  # voiced through the closure, or prevoiced after a pause
            gestures.voicing[start : end if self.happens(0.6) else release] = self.varied(0.5, 0.4)
        elif before in TARGETS or (before in CONSONANTS and CONSONANTS[before].voiced):
            carried_ms = min(release - start, round(self.varied(35 if consonant.voiced else 6, 0.6)))
            gestures.voicing[start : start + carried_ms] = np.geomspace(0.6, 0.18, carried_ms)
        into_frication = after in CONSONANTS and CONSONANTS[after].manner == "fricative"
        if after not in TARGETS and consonant.manner == "stop" and self.happens(0.9 if into_frication else 0.5):
            gestures.oral[release:end] = 0  # no audible release
            self.click(end if into_frication else release, place)
            return
        gestures.spread[max(start, release - 20) : end] = 1 if aspirated else 0.25
        gestures.aspiration[release + min(burst_ms // 2, 12) : end] = self.varied(gain(-19 if aspirated else -24), 0.6)
        level_db = self.level_db(BURST_DB[place] - 3 * consonant.voiced - 2 * (after not in TARGETS))
        gestures.noises.append(Noise(release, min(release + 2 * burst_ms, end + 5), place, level_db, burst=True))
        gestures.landmarks.append(Landmark(release / CONTROL_RATE_HZ, "stop_release"))
        if after in TARGETS:
            gestures.landmarks.append(Landmark(end / CONTROL_RATE_HZ, "voice_onset"))


def plan_gestures(phones: Sequence[str], voice: Voice, rng: np.random.Generator) -> Gestures:
    return _Planner(phones, voice, rng).plan()


def wander(length_ms: int, period_ms: float, rng: np.random.Generator) -> Floats:
    """Smooth noise with an SD near 1, one value a millisecond."""
    knots = rng.standard_normal(int(length_ms / period_ms) + 3)
    position = np.arange(length_ms) / period_ms + rng.random()
    knot, share = position.astype(int), position % 1
    return np.asarray(1.15 * (knots[knot] + (knots[knot + 1] - knots[knot]) * share**2 * (3 - 2 * share)))
