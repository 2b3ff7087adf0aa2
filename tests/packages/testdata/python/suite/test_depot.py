import logging
import os
from unittest import mock

import pytest
from depot import total


@pytest.fixture
def prices(tmp_path):
    file = tmp_path / "prices.txt"
    file.write_text("1 2")
    return [int(word) for word in file.read_text().split()]


@pytest.mark.parametrize("extra", [0, 0.1])
def test_total(prices, extra):
    assert total([*prices, extra]) == pytest.approx(3 + extra)


def test_refusal():
    with pytest.raises(ValueError, match="negative"):
        total([-1])


def test_capture(capfd, caplog, monkeypatch):
    monkeypatch.setenv("DEPOT", "north")
    os.write(1, os.environb[b"DEPOT"])
    logging.warning("low")
    with mock.patch("os.system", return_value=0):
        assert (os.system("true"), capfd.readouterr().out, caplog.messages) == (0, "north", ["low"])


def test_that_fails(prices):
    assert {"total": total(prices)} == {"total": 4}


@pytest.mark.xfail(reason="not yet")
def test_discount():
    assert total([10]) == 9
