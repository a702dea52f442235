"""The user's choices on how to read the response."""

from collections.abc import Sequence
from dataclasses import dataclass

from hdexplore.data.preparing.columns import Columns
from hdexplore.data.preparing.response import Family, Label, Response, Ties, code_response
from hdexplore.data.preparing.survival import code_survival
from hdexplore.errors import DataError


@dataclass(frozen=True)
class Coding:
    """The keywords of `read_data` that have these names."""

    family: Family | None = None
    event: Label | None = None
    reference: Label | None = None
    ties: Ties | None = None

    def apply(self, outcome: Columns, samples: Sequence[str]) -> Response:
        """Code a response of one column, or of a time and a status."""
        if len(outcome.names) == 1:
            if self.family == "cox" or self.ties is not None:
                raise DataError(
                    "A survival time needs the column that says who had the event (status=)."
                )
            return code_response(outcome, samples, self.family, self.event, self.reference)
        if self.family not in (None, "cox"):
            raise DataError(f'status= makes a survival response: drop family="{self.family}".')
        return code_survival(outcome, samples, self.event, self.reference, self.ties or "efron")
