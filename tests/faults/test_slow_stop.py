import signal

import pytest
from support.processes import wait_for

from evolarium import interrupts


def test_a_stop_that_has_to_wait_says_why(monkeypatch, caplog):
    monkeypatch.setattr(interrupts, "_SILENT_SECONDS", 0)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), interrupts.deferred_interrupts():
            signal.raise_signal(signal.SIGINT)
            wait_for(lambda: caplog.text)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert "as soon as this tick is over" in caplog.text
