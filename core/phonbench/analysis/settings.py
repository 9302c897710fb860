"""Settings that users may change."""

from dataclasses import dataclass

from phonbench.errors import InputError


@dataclass(frozen=True)
class LpcSettings:
    order: int = 10
    ceiling_hz: int = 5500
    window_s: float = 0.025

    def __post_init__(self) -> None:
        if not 6 <= self.order <= 24:
            raise InputError(f"the LPC order must be 6 to 24, not {self.order}")
        if not 3000 <= self.ceiling_hz <= 8000 or self.ceiling_hz % 100:
            raise InputError(f"the LPC ceiling must be 3000 to 8000 Hz in steps of 100, not {self.ceiling_hz}")
        if not 0.005 <= self.window_s <= 0.1:
            raise InputError(f"the LPC window must be 5 to 100 ms long, not {1000 * self.window_s:g}")
