"""The named classifiers, which the command line and the window both offer. Each is imported only when it is run."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from phonbench.errors import InputError

if TYPE_CHECKING:
    from phonbench.classify.cases import Classifier, Features
    from phonbench.records import TokenKind

NASAL_KINDS: "tuple[TokenKind, ...]" = ("nasal_release", "nasal_closure")
ALL_KINDS: "tuple[TokenKind, ...]" = ("stop_release", *NASAL_KINDS)


def _imported(name: str) -> Any:
    module, attribute = name.split(":")
    return getattr(import_module(f"phonbench.classify.{module}"), attribute)


@dataclass(frozen=True)
class Method:
    title: str
    home: str  # module:name of its Classifier, under phonbench.classify
    front_end: str  # module:name of describe(token: Located, marks: Marks | None) -> Features
    kinds: "tuple[TokenKind, ...]" = NASAL_KINDS  # those that its front end describes
    takes_columns: bool = False  # whether a table's columns can stand in for its front end
    pools_kinds: bool = False  # whether one fit serves all its kinds
    learns: bool = True

    @property
    def classifier(self) -> "Classifier[Any]":
        classifier: Classifier[Any] = _imported(self.home)
        return classifier

    @property
    def describe(self) -> "Callable[..., Features]":
        describe: Callable[..., Features] = _imported(self.front_end)
        return describe


def _of_wang(title: str, home: str) -> Method:
    return Method(title, home, "wang:describe", takes_columns=True)


METHODS = {
    "nasal-network": Method("Nasal network, adapted", "adapted:NASAL", "adapted:describe_nasal", pools_kinds=True),
    "stop-network": Method("Stop network, adapted", "adapted:STOP", "adapted:describe_stop", ("stop_release",)),
    "round-robin": Method(
        "Discriminants that vote (Hasegawa-Johnson)",
        "round_robin:CLASSIFIER",
        "round_robin:describe",
        ALL_KINDS,
        takes_columns=True,
    ),
    "context-lda": Method(
        "Context-dependent LDA (Hasegawa-Johnson)", "context_lda:CLASSIFIER", "context_lda:describe", ALL_KINDS
    ),
    "formant-hmm": Method(
        "Stochastic formant model (Hasegawa-Johnson)", "stochastic:CLASSIFIER", "stochastic:describe", ALL_KINDS
    ),
    "combined-spectra": Method("The 44 combined spectra, PCA (Wang)", "wang:SPECTRA_PCA", "wang:describe"),
    "pca": _of_wang("PCA with Mahalanobis distance (Wang)", "wang:PCA"),
    "lda": _of_wang("Class-independent LDA (Wang)", "wang:LDA"),
    "class-lda": _of_wang("Class-dependent LDA (Wang)", "wang:CLASS_LDA"),
    "qda": _of_wang("QDA (Wang)", "wang:QDA"),
    "svm": _of_wang("SVM tuned by GACV (Wang)", "svm:CLASSIFIER"),
    "logistic": _of_wang("Logistic regression", "textbook:LOGISTIC"),
    "knn": _of_wang("Nearest neighbours", "textbook:KNN"),
    "built-in": Method("Built-in network", "built_in:CLASSIFIER", "built_in:describe", ALL_KINDS, learns=False),
}
SPEAKER_METHOD = "nasal-network"
BUILT_IN = "built-in"


def default_for(kind: "TokenKind | None", *, from_columns: bool) -> str:
    """The method that serves when none is named."""
    return "round-robin" if from_columns else "stop-network" if kind == "stop_release" else SPEAKER_METHOD


def named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"there is no classifier {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]


def methods_for(kinds: "Collection[TokenKind | None]", *, from_columns: bool = False) -> list[str]:
    """Those that can serve at least one of the kinds."""
    return [
        name
        for name, method in METHODS.items()
        if (method.takes_columns if from_columns else set(kinds) & set(method.kinds))
    ]
