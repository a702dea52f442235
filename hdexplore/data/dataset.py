"""The checked data that every method takes."""

import hashlib
import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import DenseDesign, Design, Memory
from hdexplore.data.genotypes.panel import Genotypes
from hdexplore.data.impute import fill_missing
from hdexplore.data.preparing.assembly import assemble_arrays, outcome_of
from hdexplore.data.preparing.coding import Coding
from hdexplore.data.preparing.response import Family, Label, Ties
from hdexplore.data.responses import Responses
from hdexplore.data.wording import counted, listing
from hdexplore.display import Displayable
from hdexplore.errors import DataError


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayable):
    """Variables, a response and covariates over the same samples.

    Make one with `read_data`, `simulate` or `Dataset.from_arrays`.

    Attributes:
        values: The (n, p) variables as read, NaN where missing. No column is constant.
            Genotypes stay packed, and are indexed as an array is.
        y: The response; 0/1 if `family` is binomial, and the times if it is cox.
        response: The name of the response.
        covariates: The n x k columns that are never penalised, of full rank with the intercept.
        categories: For each text variable, the names of its indicator columns.
        notes: Sentences on what was done to the input.
        truth: The true coefficients, in the data's units, if the response is simulated.
        event: The label of the class, or of the status, that is coded 1.
        status: For survival times, 1 where the event was seen and 0 where the time is censored.
        ties: For survival times, the rule for events at the same time.
        groups: Where samples belong together, as replicates do, the group of each, from 0.
        components: The covariates that are principal components of the genotypes.
        mixed: Whether genotyped samples are related in a way that takes a mixed model.
        traits: A data set for each of several responses, this one first. Genotypes have one for
            each phenotype in their files.
    """

    values: Floats | Genotypes
    y: Floats
    names: tuple[str, ...]
    sample_ids: tuple[str, ...]
    family: Family
    response: str
    covariates: pd.DataFrame
    categories: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]
    truth: pd.Series | None = None
    groups: Ints | None = None
    event: str | None = None
    components: tuple[str, ...] = ()
    mixed: bool = False
    traits: Responses | None = None
    status: Floats | None = None
    ties: Ties | None = None
    _response_notes: tuple[str, ...] = ()
    # What follows from the variables alone is shared by `with_response`. Threads that race to
    # fill a slot agree on the winner through `setdefault`, with no lock to block a cancellation.
    _designs: dict[str, Design] = field(default_factory=dict, init=False)
    _digests: dict[str, str] = field(default_factory=dict, init=False)
    _memories: dict[str, tuple[Hashable, Memory]] = field(default_factory=dict, init=False)

    @classmethod
    def from_arrays(
        cls,
        x: Any,
        y: Any,
        covariates: Any = None,
        names: Iterable[str] | None = None,
        *,
        family: Family | None = None,
        event: Label | None = None,
        reference: Label | None = None,
        response: str | None = None,
        sample_ids: Iterable[str] | None = None,
        groups: Any = None,
        status: Any = None,
        ties: Ties | None = None,
    ) -> "Dataset":
        """Check arrays or DataFrames with a row for each sample, and copy them into a data set.

        Args:
            x: The variables. NaN is a missing cell, and a text column becomes indicators.
            y: The response. With two values it is binomial.
            covariates: Columns that every method adjusts for and never penalises.
            names: Names of the variables. By default the columns of `x`, or x1, x2 and so on.
            family: "gaussian" or "binomial", where the values of `y` leave a doubt.
            event: The class of `y`, or of `status`, that is coded 1.
            reference: The class coded 0, leaving other classes out. By default all the rest.
            response: The name of the response.
            sample_ids: Names of the rows. By default the pandas index, or 1, 2 and so on.
            groups: A label for each row, shared by samples that belong together. By default
                those are rows with the same ID, or near copies of one another. False for none.
            status: Whether each sample had the event, which makes `y` a survival time.
            ties: "efron" (the default) or "breslow", for events at the same time.

        Raises:
            DataError: The data cannot be analysed. The message names the cause.
        """
        coding = Coding(family, event, reference, ties)
        given = y, status, covariates, names, response, sample_ids, groups
        return cls(**assemble_arrays(x, *given, coding))

    @property
    def category_of(self) -> dict[str, str]:
        """The category that each indicator belongs to."""
        return {column: name for name, columns in self.categories.items() for column in columns}

    @property
    def noun(self) -> str:
        """What to call one of the variables."""
        return "variable" if self.genotypes is None else "variant"

    @property
    def n(self) -> int:
        """The number of samples."""
        return len(self.y)

    @property
    def p(self) -> int:
        """The number of variables, without the covariates."""
        return len(self.names)

    @property
    def genotypes(self) -> Genotypes | None:
        """The packed calls, if the variables come from genotype files."""
        return self.values if isinstance(self.values, Genotypes) else None

    @property
    def variants(self) -> pd.DataFrame | None:
        """For genotypes, each variable's `chromosome`, `position`, `counted` and `other` allele."""
        return None if self.genotypes is None else self.genotypes.variants

    @property
    def own_covariates(self) -> pd.DataFrame:
        """The covariates without the principal components."""
        return self.covariates.drop(columns=list(self.components))

    @property
    def design(self) -> Design:
        """The standardised variables with missing cells predicted, made on first use."""
        if isinstance(self.values, Genotypes):
            return self.values.design
        if "dense" not in self._designs:
            self._designs.setdefault("dense", DenseDesign(fill_missing(self.values)))
        return self._designs["dense"]

    @property
    def digest(self) -> str:
        """A SHA-256 hash of every cell and label, so equal digests mean equal results."""
        if "whole" not in self._digests:
            labels: list[object] = [
                self.names,
                self.sample_ids,
                self.family,
                self.response,
                self.event,
                self.mixed,
                self.ties,
            ]
            labels += [list(self.covariates.columns), list(self.categories.items())]
            labels.append(None if self.groups is None else self.groups.tolist())
            whole = hashlib.sha256(json.dumps([*labels, self.truth is None]).encode())
            for part in (self.values, self.y, self.status, self.covariates, self.truth):
                if isinstance(part, Genotypes):
                    whole.update(part.digest.encode())
                elif part is not None:
                    whole.update(np.ascontiguousarray(part, np.float64).reshape(-1).data)
            self._digests["whole"] = whole.hexdigest()
        return self._digests["whole"]

    def memory(self, purpose: str, settings: Hashable = None) -> Memory:
        """For costly steps that methods share, which must not refer to this data set.

        It starts afresh when the settings differ from the last, or a response or covariate does.
        """
        key = settings, self.y.tobytes(), self.covariates.to_numpy().tobytes()
        known, memory = self._memories.get(purpose, (None, Memory()))
        if known != key:
            self._memories[purpose] = key, (memory := Memory())
        return memory

    def to_frame(self) -> pd.DataFrame:
        """A copy of the variables as read: original units, and NaN for a missing cell."""
        cells, copy = np.asarray(self.values), self.genotypes is None
        return pd.DataFrame(cells, list(self.sample_ids), list(self.names), copy=copy)

    def sharing(self, other: "Dataset") -> "Dataset":
        """This data set on the equal variables of `other`, with the work done on them."""
        shared = replace(self, values=other.values)
        object.__setattr__(shared, "_designs", other._designs)
        return shared

    def with_response(
        self,
        y: Any,
        *,
        truth: pd.Series | Floats | None = None,
        family: Family | None = None,
        response: str | None = None,
        status: Any = None,
        ties: Ties | None = None,
    ) -> "Dataset":
        """The same variables and covariates with another, complete response.

        The two data sets share whatever has been computed from the variables alone. `truth` has a
        value for each variable, or is a Series over those that are not zero.
        """
        name = response or ("y" if status is None else "time")
        columns, everyone = outcome_of(y, status, name), np.ones(self.n, bool)
        if len(columns.numbers) != self.n or columns.missing().any():
            raise DataError(f"The new response needs a value for each of the {self.n:,} samples.")
        coded = Coding(family, ties=ties).apply(columns, self.sample_ids)
        notes = coded.check(everyone, self.sample_ids)
        coded.check_beside(everyone, self.covariates.to_numpy(), list(self.covariates.columns))
        coded.check_among(everyone, self.groups)
        other = replace(
            self,
            **coded.fields(everyone),
            notes=(*notes, *(note for note in self.notes if note not in self._response_notes)),
            truth=None if truth is None else self._over_names(truth),
            traits=None,
            _response_notes=tuple(notes),
        )
        return other.sharing(self)

    def with_truth(self, truth: Mapping[str, float]) -> "Dataset":
        """The same data, with the effects that are known not to be zero."""
        known = self._over_names(pd.Series(truth, dtype=float))
        return replace(self, truth=known).sharing(self)

    def _over_names(self, truth: pd.Series | Floats) -> pd.Series:
        index = pd.Index(self.names) if self.variants is None else self.variants.index.rename(None)
        if isinstance(truth, pd.Series):
            if unknown := truth.index.difference(index).tolist():
                raise DataError(f"The truth names unknown variables: {listing(map(str, unknown))}.")
            truth = truth.reindex(index, fill_value=0.0).to_numpy()
        if np.shape(truth) != (self.p,):
            raise DataError(f"The truth needs a coefficient for each of the {self.p:,} variables.")
        return pd.Series(truth, index, np.float64, "truth", copy=True)

    def __repr__(self) -> str:
        parts = [counted(self.n, "sample"), counted(self.p, self.noun)]
        if self.covariates.shape[1]:
            parts.append(counted(self.covariates.shape[1], "covariate"))
        title = f"Dataset: {', '.join(parts)}, {self.family} response {self.response}"
        return "\n  ".join([title, *self.notes])
