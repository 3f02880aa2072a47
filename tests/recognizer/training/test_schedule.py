import pytest

from recognizer.training.schedule import Plateau, Schedule


def test_a_plateau_lowers_the_rate_after_three_epochs_and_stops_after_three_more():
    plateau, history = Plateau(), []
    for loss in [5, 6, 6, 6, 4, 4, 4, 4, 4, 4, 4]:
        assert not plateau.stopped
        plateau.end_epoch(loss)
        history.append(plateau.rate_share)
    assert history == pytest.approx([1] * 3 + [0.3] * 4 + [0.09] * 4)
    assert plateau.stopped


def test_the_published_rate_halves_every_ten_of_ninety_epochs():
    shares = [Schedule.HALVING.rate_share((epoch + 0.5) / 90) for epoch in range(90)]
    assert shares == [0.5 ** (epoch // 10) for epoch in range(90)]


def test_cooling_rises_holds_and_falls():
    assert [Schedule.COOLING.rate_share(share) for share in (0.02, 0.5, 0.8, 1)] == pytest.approx(
        [0.5, 1, 0.5, 0]
    )
