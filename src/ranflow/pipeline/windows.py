"""The training window of a track that does not wait for it to fill."""

from collections.abc import Iterable

from ranflow.pipeline.params import Window
from ranflow.pipeline.periods import Chosen, Length, choose, event_in, spans
from ranflow.pipeline.stage import Stage


def window_so_far(stage: Stage, window: Window, periods: Iterable[str], length: Length) -> Chosen:
    """Among the periods that the calendar does not touch. It says which they are."""
    typical = [period for period in periods if not event_in(period, stage.shared.calendar)]
    chosen = choose(window, typical, length)
    if typical:
        waiting = f"; it {chosen.missing}, so new data retrains" * bool(chosen.missing)
        stage.say(f"the training window is {spans(chosen.periods) or 'empty'}{waiting}")
    return chosen
