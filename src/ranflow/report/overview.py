"""Each question's answer across the tracks."""

from collections.abc import Mapping

from ranflow.report.sections import QUESTIONS, Answer, Answers, Tone

# By question, and by the gravest tone that any track gives it.
VERDICTS: dict[str, dict[Tone, str]] = {
    "arrival": {"bad": "Not for {tracks}", "warn": "Not quite, for {tracks}", "good": "Yes"},
    "worse": {"bad": "{tracks}", "warn": "Watch {tracks}", "good": "Nothing"},
    "todo": {"bad": "First: {answer}", "warn": "First: {answer}", "good": "Nothing"},
    "trust": {"bad": "Not for {tracks}", "warn": "In doubt for {tracks}", "good": "Yes, so far"},
}


def verdicts(tracks: Mapping[str, Answers]) -> dict[str, Answer]:
    """`tracks` is by title, and has only those with data."""
    return {
        question: _verdict(
            VERDICTS[question], {title: getattr(one, question) for title, one in tracks.items()}
        )
        for question in (QUESTIONS if tracks else ())
    }


def _verdict(words: Mapping[Tone, str], answers: Mapping[str, Answer]) -> Answer:
    def giving(tone: Tone) -> list[str]:
        return [title for title, answer in answers.items() if answer.tone == tone]

    if not (tone := next(filter(giving, words), None)):
        return Answer("Too early to tell")
    first = answers[giving(tone)[0]].text
    text = words[tone].format(tracks=", ".join(giving(tone)), answer=first[0].lower() + first[1:])
    if tone == "good" and giving("plain"):  # good news must not speak for a track that has none
        text = f"{text} ({len(giving(tone))} of {len(answers)} tracks can tell)"
    return Answer(text, tone)
