import plotly.graph_objects as go
import pytest

from hdexplore import DataError
from hdexplore.compute.lessons import slide
from hdexplore.lessons import LESSONS

ONE_LINE = 118  # Characters of an answer that fit across a projector.


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_all_its_parts(name):
    lesson = LESSONS[name]
    assert lesson.text.question.endswith("?")
    assert 1 <= len(lesson.controls) <= 3
    assert {"What to notice", "The exact value", "In the papers"} <= set(lesson.text.sections)
    for picture in slide(name, **lesson.settings({})).pictures:
        assert go.Figure(picture.to_dict()).data  # This checks every attribute.


@pytest.mark.parametrize("name", LESSONS)
def test_the_ends_of_every_control_give_a_whole_slide(name):
    lesson = LESSONS[name]
    ends = [{c.name: c.options[k] for c in lesson.controls} for k in (0, 1, -1)]
    ends += [{c.name: c.options[k]} for c in lesson.controls for k in (0, -1)]
    for given in ends:
        answer, table, pictures = slide(name, **lesson.settings(given))
        assert len(answer) <= ONE_LINE, answer
        assert not {"nan", "inf", "None"} & set(f"{answer} {table}".replace(".", " ").split())
        assert len({picture.layout.title.text for picture in pictures}) == 2


def test_the_seed_alone_decides_the_draws():
    for lesson in LESSONS.values():
        assert lesson.run(rng=1).checks == lesson.run(rng=1).checks != lesson.run(rng=2).checks


def test_the_answer_and_the_table_give_the_numbers():
    shown = slide("bootstrap", theta=3.0, lam=1.0, rng=0)
    assert "an effect of 3 in 48.4% of studies" in shown.answer
    assert "| 99.99% |" in shown.table
    assert "→ 1.50" in slide("logistic", kappa=0.2, signal=5, rng=0).table
    assert "no estimate exists" in slide("logistic", kappa=0.4, signal=5, rng=0).answer


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n": 10**9}, "n cannot be 1000000000. The choices are 10, 30"),
        ({"theta": False}, "theta cannot be False"),
        ({"theta": [0.25]}, "theta cannot be"),
        ({"m": 3}, "no setting m. It has theta and n"),
        ({"rng": -1}, "seed"),
        ({"rng": 1.5}, "seed"),
    ],
)
def test_other_settings_are_refused(settings, message):
    with pytest.raises(DataError, match=message):
        LESSONS["hodges"].run(**settings)
