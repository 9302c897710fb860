"""The nasal network: it learns the place for any speaker, and traits that let a few tokens teach it a new one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from phonbench.analysis.nasals import learned
from phonbench.analysis.nasals.learned import CENTRE_MS, MEL_BANDS, NETWORK, STEP_MS, TRAITS
from phonbench.analysis.network import forward
from phonbench.audio import ArrayRecording
from phonbench.formats.phones import PLACES, is_open, phone_class, place_of
from phonbench.records import Floats, Integers
from training.fitting import Weights, descend, fresh_weights, save
from training.real_speech import Sentence

STEPS, WIDTH, RATE = 9000, 128, 4e-3
EPISODES, EPISODE_TOKENS = 8, 32  # an episode is one speaker, through one random set-up
STORED_MS = range(CENTRE_MS - 190, CENTRE_MS + 191, STEP_MS // 2)
UNHEARD_CORPORA = ("arctic", "letters")  # so that adapting to a new speaker can be scored on them
POOLED_CORPORA = ("crowd", "diphones")  # whose speakers have too few nasals to fill an episode
TRUSTED_CORPORA = ("crowd", "prompts", "read", "russian")  # whose alignments are the best
WRONG_LABEL_P, CONTEXT_WEIGHT = 0.01, 0.3
VELAR = PLACES.index("velar")


class Nasal(NamedTuple):
    roots: Floats  # fourth roots of power, which fit half precision
    closure: bool
    place: int
    context: str


def _nasals_in(sentence: Sentence) -> Iterator[Nasal]:
    audio, phones = ArrayRecording(sentence.samples(), learned.RATE_HZ), sentence.phones
    for index, phone in enumerate(phones):
        if phone_class(phone.label) == "nasal" and (place := place_of(phone.label)):
            for closure, time_s, beside in ((True, phone.start_s, index - 1), (False, phone.end_s, index + 1)):
                if 0 <= beside < len(phones) and is_open(context := phones[beside].label.lower().rstrip("012")):
                    power = learned.power_around(audio, time_s, STORED_MS, closure=closure)
                    roots = ((power / (power.max() + 1e-20)) ** 0.25).astype(np.float16)
                    yield Nasal(roots, closure, PLACES.index(place), context)


def _chances(nasals: Sequence[Nasal]) -> Floats:
    """Each place and kind comes equally often, but for those with too few tokens to stand it."""
    cells = np.array([len(PLACES) * nasal.closure + nasal.place for nasal in nasals])
    chances = np.where(cells % len(PLACES) == VELAR, 0.5, 1) / np.maximum(np.bincount(cells)[cells], 150)
    return np.asarray(chances / chances.sum())


def _episode(nasals: Sequence[Nasal], rng: np.random.Generator) -> Floats:
    """Features with each token's time shifted and stretched, and with one voice, microphone and room for them all."""
    count, reach = len(nasals), NETWORK.context_frames
    steps = 2 * np.exp(rng.normal(0, 0.15, (count, 1))) * np.arange(-reach, reach + 1)
    frames = np.rint(len(STORED_MS) // 2 + rng.normal(-0.5, 1.6, (count, 1)) + steps).astype(int)
    roots = np.array([nasal.roots.take(own, axis=0, mode="clip") for nasal, own in zip(nasals, frames, strict=True)])
    mel = torch.from_numpy(roots).float().square().square().numpy() @ learned.mel_filters(
        np.exp(rng.uniform(-0.18, 0.18))
    )
    slope, closure = np.linspace(-1, 1, MEL_BANDS), np.array([nasal.closure for nasal in nasals])
    colour = np.interp(slope, np.linspace(-1, 1, 9), rng.normal(0, 0.35, 9)) + rng.normal(0, 0.6) * slope
    if rng.random() < 0.15:  # a low sampling rate
        colour[rng.integers(int(0.7 * MEL_BANDS), MEL_BANDS) :] -= 5
    mel *= 10**colour
    if rng.random() < 0.2:  # reverberation, which runs backward in a closure's frames
        lags = np.subtract.outer(*[np.arange(2 * reach + 1)] * 2)
        echo = np.where(lags > 0, rng.uniform(0.6, 0.9) ** np.abs(lags), 0) * 10 ** rng.uniform(-2.5, -1)
        mel += np.where(closure[:, None, None], echo.T @ mel, echo @ mel)
    if rng.random() < 0.4:
        noise = 10 ** (rng.uniform(-7, -4) + rng.normal(0, 0.7) * slope) * rng.uniform(0.25, 1.75, mel.shape)
        mel += mel.sum(axis=2, keepdims=True).max(axis=1, keepdims=True) * noise
    return learned.features(mel, closure.astype(np.float32)) * _masks(count, rng)


def _masks(count: int, rng: np.random.Generator) -> Floats:
    """Some bands are hidden, and often all but the frames near the landmark, so that no one cue is leaned on."""
    reach, bands = NETWORK.context_frames, np.arange(learned.INPUTS)
    frames, landmark = np.arange(2 * reach + 1), reach - CENTRE_MS // STEP_MS
    lowest, first = rng.integers(MEL_BANDS - 6, size=(count, 1)), rng.integers(-reach, landmark - 3, (count, 1))
    hidden_bands = (lowest <= bands) & (bands < lowest + rng.integers(7, size=(count, 1)))
    shown_frames = (first <= frames) & (frames <= rng.integers(landmark + 3, 3 * reach + 6, (count, 1)))
    return np.asarray(shown_frames[:, :, None] & ~hidden_bands[:, None], np.float32)


def _surprise(scores: Any, places: Any) -> Any:
    chances = scores.softmax(dim=1)[torch.arange(len(places)), places]
    return -((1 - len(PLACES) * WRONG_LABEL_P) * chances + WRONG_LABEL_P).log().mean()


def _loss(outputs: Any, places: Integers, contexts: Integers) -> Any:
    """The place from the scores; the place from a ridge regression on the traits of the episode's other tokens; and,
    to keep the two from learning words by heart, the neighbouring vowel."""
    scores, traits, vowels = outputs.tensor_split([len(PLACES), len(PLACES) + TRAITS], dim=1)
    labels, traits = torch.from_numpy(places), traits.reshape(EPISODES, EPISODE_TOKENS, TRAITS)
    targets = torch.eye(len(PLACES))[labels].view(EPISODES, EPISODE_TOKENS, -1)
    inverse = torch.linalg.inv(traits @ traits.mT / TRAITS + 1 + torch.eye(EPISODE_TOKENS))
    left_out = targets - inverse @ targets / inverse.diagonal(dim1=1, dim2=2)[..., None]
    of_vowels = torch.nn.functional.cross_entropy(vowels, torch.from_numpy(contexts))
    return _surprise(scores, labels) + _surprise(5 * left_out.flatten(0, 1), labels) + CONTEXT_WEIGHT * of_vowels


def train(sentences: Sequence[Sentence]) -> None:
    by_speaker, rng = defaultdict[str, list[Nasal]](list), np.random.default_rng(0)
    for sentence in (one for one in sentences if not one.held_out and one.corpus not in UNHEARD_CORPORA):
        by_speaker[sentence.corpus if sentence.corpus in POOLED_CORPORA else sentence.speaker] += _nasals_in(sentence)
    speakers = {name: nasals for name, nasals in by_speaker.items() if len(nasals) > 200}
    print({name: len(nasals) for name, nasals in speakers.items()}, flush=True)
    pools, chances = list(speakers.values()), [_chances(nasals) for nasals in speakers.values()]
    shares = np.array([len(own) ** 0.5 * (1 + name.startswith(TRUSTED_CORPORA)) for name, own in speakers.items()])
    contexts = sorted({nasal.context for nasals in pools for nasal in nasals})

    weights = fresh_weights(NETWORK, learned.INPUTS, WIDTH, len(PLACES) + TRAITS + len(contexts))
    weights["output"] *= 3

    def batch_loss(halved: Weights) -> Any:
        episodes = [
            [pools[own][index] for index in rng.choice(len(pools[own]), EPISODE_TOKENS, replace=False, p=chances[own])]
            for own in rng.choice(len(pools), EPISODES, p=shares / shares.sum())
        ]
        rows = torch.from_numpy(np.concatenate([_episode(nasals, rng) for nasals in episodes]))
        outputs = forward(halved, NETWORK.dilations, rows.transpose(0, 1).contiguous().bfloat16())[0].float()
        labels = np.array([(nasal.place, contexts.index(nasal.context)) for nasals in episodes for nasal in nasals])
        return _loss(outputs, *labels.T)

    descend(NETWORK, weights, batch_loss, steps=STEPS, rate=RATE, decay=0.1)
    NETWORK.weights |= {name: NETWORK.weights[name][..., : len(PLACES) + TRAITS] for name in ("output", "output_bias")}
    save(NETWORK)
