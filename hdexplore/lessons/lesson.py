"""A lesson: an experiment, its controls, its pictures and its text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hdexplore import work
from hdexplore.charts.lessons.marks import Pictures
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError
from hdexplore.experiments.classroom.outcome import Outcome
from hdexplore.lessons import prose


@dataclass(frozen=True)
class Control:
    """A setting with a few values, which bound the cost of any request.

    Links hold these values, so a later release may add some and must drop none.
    """

    name: str
    label: str
    options: tuple[Any, ...]
    default: Any

    def checked(self, value: object) -> Any:
        """The option that equals `value`."""
        if isinstance(value, bool) or value not in self.options:
            choices = listing(map(str, self.options), len(self.options))
            raise DataError(
                f"{self.name} cannot be {short(str(value))}. The choices are {choices}."
            )
        return self.options[self.options.index(value)]


@dataclass(frozen=True, eq=False)
class Lesson:
    """`name` stands for it in links, and its text is in `text/<name>.md`."""

    name: str
    title: str
    experiment: Callable[..., Outcome] = field(repr=False)
    pictures: Callable[[Outcome, Mapping[str, Any]], Pictures] = field(repr=False)
    controls: tuple[Control, ...] = field(repr=False)

    @property
    def text(self) -> prose.Text:
        return prose.read(self.name)

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for each control and for the seed `rng`, from `given` or else the default."""
        names = [control.name for control in self.controls]
        if unknown := [key for key in given if key not in (*names, "rng")]:
            raise DataError(
                f"The lesson has no setting {listing(unknown)}. It has {listing(names)}."
            )
        seed = given.get("rng", 0)
        if type(seed) is not int or seed < 0:
            raise DataError(f"The seed must be a whole number from 0, not {short(str(seed))}.")
        chosen = {c.name: c.checked(given.get(c.name, c.default)) for c in self.controls}
        return chosen | {"rng": seed}

    def run(self, **settings: Any) -> Outcome:
        """Run the experiment, in this thread, so that it never queues behind long work."""
        with work.running(), work.threads(1):
            return self.experiment(**self.settings(settings))
