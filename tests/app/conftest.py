import pytest

from driver import Driver
from phonbench_app.window import Window


@pytest.fixture
def launch(qtbot):
    """Open a new window, on a path if one is given."""

    def start(path=None):
        window = Window()
        qtbot.addWidget(window)
        with qtbot.waitActive(window):
            window.show()
        driver = Driver(window, qtbot)
        if path:
            window.session.open(path)
            driver.settle()
        return driver

    return start
