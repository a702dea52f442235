"""Filtered genotypes beside the columns that describe their samples, which have no roles yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from hdexplore.arrays import Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.genotypes.panel import Genotypes, Panel
from hdexplore.data.genotypes.structure import Structure
from hdexplore.data.preparing.cells import folded
from hdexplore.data.preparing.coding import Coding
from hdexplore.data.preparing.cohort import find_cohort
from hdexplore.data.preparing.columns import Columns, distinct
from hdexplore.data.preparing.groups import Grouping, find_groups
from hdexplore.data.preparing.variables import code_variables
from hdexplore.data.reading.genotypes.adjusting import Adjustment, check_components
from hdexplore.data.reading.genotypes.filters import variants_left_out
from hdexplore.data.reading.genotypes.phenotypes import emptied, unknown_status, without_codes
from hdexplore.data.reading.genotypes.variants import chromosome_kinds
from hdexplore.data.reading.roles import Choices, Roles, assign_roles
from hdexplore.data.reading.table import Table
from hdexplore.data.responses import Recent, Responses
from hdexplore.data.wording import counted, short
from hdexplore.errors import DataError

_SEX = ("sex", "gender")
_OF_ALL_TRAITS = ("covariates", "categorical", "exclude", "groups", "components")


@dataclass(frozen=True, eq=False, repr=False)
class GenotypeTable(Table):
    """Its `columns` are the IDs, phenotypes and covariates. The variables are those of `panel`."""

    genotyped = True
    panel: Panel
    _plink_columns: frozenset[str]
    _panels: Recent[Panel] = field(default_factory=Recent)
    _genotypes: Recent[Genotypes] = field(default_factory=Recent)

    @property
    def looks_like_counts(self) -> bool:
        return False

    @property
    def response_choices(self) -> tuple[str, ...]:
        """The phenotypes. There are none if they are in a file that has not been given."""
        others = {*self.id_columns, *self.file_covariates}
        names = super().response_choices
        return tuple(name for name in names if name not in others and folded(name) not in _SEX)

    @property
    def digest(self) -> str:
        return super().digest + self.panel.digest + repr(sorted(self._plink_columns))

    def _dataset(self, choices: Choices) -> Dataset:
        """Variants too can be named among the covariates and the excluded."""
        if choices.log_cpm:
            raise DataError(f"{self.name} holds genotypes, not counts of reads (log_cpm=True).")
        check_components(choices.components)
        is_column = folded(str(choices.response)) in map(folded, self.columns)
        if not self.response_choices and not is_column:
            raise DataError(
                f"{self.name} comes with no phenotype. Give a phenotype file (phenotypes=)."
            )
        adjusters, fixed = self._part(choices.covariates)
        excluded, unwanted = self._part(choices.exclude)
        roles = assign_roles(self, replace(choices, covariates=adjusters, exclude=excluded))
        data = self._assemble(roles, fixed, unwanted, choices.components, choices.coding)

        shared = {key: getattr(choices, key) for key in _OF_ALL_TRAITS}
        taken = {self.columns[j] for j in roles.used}
        others = (name for name in self._plain_responses if name not in taken)
        traits = {name: shared | {"status": self.suggested_status(name)} for name in others}
        own = shared | vars(choices.coding) | {"status": choices.status}
        return replace(data, traits=Responses(self, {data.response: own} | traits))

    def _assemble(
        self, roles: Roles, fixed: Ints, unwanted: Ints, components: int | None, coding: Coding
    ) -> Dataset:
        panel = self._without(np.union1d(fixed, unwanted))
        samples = distinct(tuple(self.labels(0)))[0]
        zero_counts = coding.family == "gaussian" or "0" in map(
            str, (coding.event, coding.reference)
        )
        targets = [j for j in (roles.target, roles.status) if j is not None]
        outcome = self.take(targets) if zero_counts else self._outcome(roles)
        coded = coding.apply(outcome, samples)
        given = Columns.side_by_side([self._covariates(roles), self._calls(fixed)])
        filtered = ~np.isin(np.arange(len(samples)), panel.rows)
        cohort = find_cohort(coded, given, samples, {"with too few calls": filtered})
        rows = np.flatnonzero(cohort.kept[panel.rows])
        genotypes = self._genotypes.get((panel, rows.tobytes()), partial(Genotypes, panel, rows))
        if not len(genotypes.columns):
            raise DataError(f"No variant varies among the samples that have {short(coded.name)}.")

        c = code_variables(given.rows(cohort.kept), cohort.samples, "covariate")
        frame = pd.DataFrame(c.values, pd.Index(cohort.samples), pd.Index(c.names), copy=True)
        adjustment, structure = Adjustment(frame, cohort.kept, coded), panel.structure
        sex = next((j for j, name in enumerate(self.columns) if folded(name) in _SEX), None)
        if sex not in roles.used and (chromosome_kinds(panel.variants) == "X").any():
            adjustment.add_sex(None if sex is None else self.take([sex]).rows(cohort.kept))
        adjustment.add_components(structure, rows, components)

        families = None if structure.families is None else structure.families[rows]
        subjects = list(roles.identifiers.values())
        groups, grouped = find_groups(
            roles.grouping, subjects, cohort.kept, cohort.samples, families=families
        )
        coded.check_among(cohort.kept, groups)
        notes = [
            *self.notes,
            *variants_left_out(self.panel.variants.index[unwanted], "as asked"),
            *self._doubts(roles, coding),
            *self._describe_codes([*targets, *roles.adjusters], outcome),
            *cohort.dropped,
            *cohort.coding,
            *c.notes,
            *_describe_calls(genotypes),
            *adjustment.notes,
            *_describe_relatives(structure, roles.grouping),
            *grouped,
        ]
        names = panel.remember("names", lambda: panel.variants.index.to_numpy(object))
        return Dataset(
            values=genotypes,
            **coded.fields(cohort.kept),
            names=genotypes.remember("names", lambda: tuple(names[genotypes.columns].tolist())),
            sample_ids=cohort.samples,
            covariates=adjustment.covariates,
            categories={},
            notes=tuple(notes),
            groups=groups,
            components=tuple(adjustment.components),
            mixed=structure.mixed and roles.grouping is not False,
            _response_notes=tuple(cohort.coding),
        )

    def _part(self, names: Sequence[str]) -> tuple[list[str], Ints]:
        """Which of the names are of columns, and the places of those that are of variants."""
        others = [name for name in names if name not in self.columns]
        if not others:
            return list(names), np.empty(0, np.int64)
        index = self.panel.variants.index
        places = np.flatnonzero(index.isin(others))
        found = set(index[places])
        return [name for name in names if name not in found], places

    def _without(self, variants: Ints) -> Panel:
        whole = self.panel
        if not len(variants):
            return whole
        if not len(kept := np.delete(np.arange(len(whole.columns)), variants)):
            raise DataError("No variant is left to analyse.")
        parts = whole.calls, whole.rows, whole.columns[kept], whole.variants.iloc[kept]
        return self._panels.get(variants.tobytes(), partial(Panel, *parts))

    def _calls(self, variants: Ints) -> Columns:
        panel = self.panel
        copies: Floats = panel.calls.values(panel.columns[variants], np.arange(self.shape[0]))
        return Columns(tuple(panel.variants.index[variants]), copies.T)

    def _column(self, j: int) -> Columns:
        column = super()._column(j)
        return without_codes(column, plink=column.names[0] in self._plink_columns)

    def _response(self, j: int) -> Columns:
        column = self._column(j)
        return emptied(column, unknown_status(column) & (column.names[0] in self._plink_columns))

    def _describe_codes(self, columns: list[int], outcome: Columns) -> list[str]:
        """`outcome` holds the first of the `columns`, as they were read."""
        notes = []
        for k, j in enumerate(columns):
            written = super()._column(j)
            read = outcome.take([k]) if k < len(outcome.names) else self._column(j)
            codes = written.labels(0)[(read.missing() & ~written.missing())[:, 0]]
            if len(codes):
                notes.append(
                    f"As in PLINK, {' or '.join(sorted(set(codes)))} in {short(read.names[0])} "
                    f"means missing ({counted(len(codes), 'sample')})."
                )
            elif (read.numbers == -9).any():
                notes.append(f"-9 in {short(read.names[0])} is a number, as -8 or -10 occurs too.")
        return notes

    @cached_property
    def _plain_responses(self) -> list[str]:
        """The phenotypes that have values, and need no choice of a contrast."""
        places = self.positions(self.response_choices)
        filled = (self.columns[j] for j in places if not self._column(j).missing().all())
        return [name for name in filled if len(self.levels(name)) in (0, 2)]

    def __repr__(self) -> str:
        variants = counted(len(self.panel.columns), "variant")
        return f"Genotypes {self.name}: {counted(self.shape[0], 'sample')}, {variants}"


def _describe_relatives(structure: Structure, grouping: Grouping) -> Sequence[str]:
    in_families = structure.families is not None
    if grouping is False and (in_families or structure.mixed):
        return ["As asked, relatives are not allowed for. That can give false findings."]
    if grouping and in_families:
        return [*structure.notes, "The groups given take the place of their families."]
    return structure.notes


def _describe_calls(genotypes: Genotypes) -> list[str]:
    names, cells = genotypes.panel.variants.index, genotypes.missing_cells
    varying = np.zeros(len(names), bool)
    varying[genotypes.columns] = True
    notes = variants_left_out(names[~varying], "with the same call in all samples that are used")
    if cells:
        notes.append(
            f"{counted(cells, 'call')} {'is' if cells == 1 else 'are'} missing, and will be "
            "predicted from neighbouring variants, never from the response."
        )
    return notes
