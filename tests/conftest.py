import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own settings or cache."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PHONBENCH_SETTINGS", str(home / "settings"))
    monkeypatch.setenv("PHONBENCH_CACHE", str(home / "cache"))
