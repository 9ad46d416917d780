from pathlib import Path

import pytest

from ranflow.pipeline import findings
from ranflow.pipeline.drift_summary import NOT_COMPARED, with_drift
from ranflow.poi.answers import trust
from ranflow.report.overview import verdicts
from ranflow.report.sections import NOTHING_TO_DO, Answer, Answers, gravest

FINE = Answers(Answer("Yes", "good"), NOT_COMPARED, NOTHING_TO_DO, Answer("Beats it", "good"))


def after(*kinds, note="", periods=1):
    found = [vars(findings.Finding(kind, "a", 2, "a moved")) for kind in kinds]
    history = {f"2026-W0{n + 1}": {"findings": found, "note": note} for n in range(periods)}
    return with_drift(FINE, Path("reports/a"), list(findings.with_history(history).values()))


@pytest.mark.parametrize(
    ("answers", "tones"),
    [
        (after(), "good good good good"),
        (after(periods=0), "good plain good good"),
        (after(note=f"{findings.NOT_JUDGED}: too early"), "good plain good good"),
        (after(findings.NETWORK_BETTER), "good good good good"),
        (after(findings.NETWORK_WORSE), "good bad warn good"),
        (after(findings.NETWORK_WORSE, periods=2), "good warn good good"),
        (after(findings.NETWORK_WORSE, note="a holiday"), "good warn good good"),
        (after(findings.DATA_BROKEN, periods=2), "bad warn bad good"),
        (after(findings.MODEL_STALE), "good good warn bad"),
    ],
)
def test_a_finding_goes_under_the_question_that_it_answers(answers, tones):
    assert [answer.tone for answer in vars(answers).values()] == tones.split()


def test_good_news_does_not_speak_for_a_track_that_cannot_tell():
    assert verdicts({"A": FINE})["worse"].text == "Too early to tell"
    assert verdicts({"A": FINE, "B": after()})["worse"].text == "Nothing (1 of 2 tracks can tell)"
    assert verdicts({"A": FINE, "B": after(findings.MODEL_STALE)})["trust"].text == "Not for B"


def test_the_gravest_answer_keeps_the_others_warnings():
    answers = Answer("ok", "good", ["a"]), Answer("hm", "warn"), Answer("no", "bad", ["b", "c"])
    assert gravest(*answers) == Answer("no", "bad", ["b", "hm", "c", "a"])


@pytest.mark.parametrize(("brier", "tone"), [(0.1, "good"), (0.2, "bad"), (0.25, "bad")])
def test_the_forecast_must_beat_its_best_baseline(brier, tone):
    briers = {"model": brier, "transition_table": 0.3, "same_as_last": 0.2}
    lows = dict.fromkeys(["events", "in_top_tenth_by_model", "in_top_tenth_by_last_score"], 0)
    record = {name: {"brier": one} for name, one in briers.items()}
    assert (
        trust({"model": "id", "next_period": record | {"periods": 1, "newly_low": lows}}).tone
        == tone
    )
