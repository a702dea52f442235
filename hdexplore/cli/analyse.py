"""The options of `hdexplore analyse`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from hdexplore.cli.options import GENERAL, READING, Panel, given, names, with_suffix
from hdexplore.cli.terminal import say
from hdexplore.errors import DataError
from hdexplore.importing import lasting

GENOTYPES, MANY = Panel("Genotypes", "SHARE"), Panel("Many responses")
TESTS, FURTHER = Panel("Tests"), Panel("Further methods")


def _adding(name: str, text: str) -> Any:
    return FURTHER.flag(f"--{name}/--no-{name}", text)


def analyse(
    out: Annotated[Path, GENERAL("The folder for the results.", "DIR")],
    files: Annotated[
        list[Path] | None,
        Argument(
            help="A table, or genotypes: one set, or one for each chromosome.", metavar="FILE"
        ),
    ] = None,
    settings: Annotated[
        Path | None, GENERAL("Repeat the analysis in a settings.json.", "FILE")
    ] = None,
    other_data: Annotated[
        bool, GENERAL.flag("--other-data", "Use --settings even if the data are not the same.")
    ] = False,
    overwrite: Annotated[
        bool, GENERAL.flag("--overwrite", "Replace the results already in the folder.")
    ] = False,
    response: Annotated[str | None, READING("The column to explain, or several.", "A,B")] = None,
    phenotypes: Annotated[Path | None, READING("A sample sheet, joined by ID.", "FILE")] = None,
    covariate_file: Annotated[Path | None, READING("A sheet of covariates.", "FILE")] = None,
    covariates: Annotated[list[str] | None, READING("Columns to allow for.", "A,B")] = None,
    categorical: Annotated[
        list[str] | None, READING("Covariates whose numbers are codes.", "A,B")
    ] = None,
    exclude: Annotated[list[str] | None, READING("Columns to leave out.", "A,B")] = None,
    family: Annotated[str | None, READING("gaussian, binomial or cox.")] = None,
    event: Annotated[str | None, READING("The class, or status, that is coded 1.")] = None,
    reference: Annotated[str | None, READING("The class that is coded 0.")] = None,
    status: Annotated[str | None, READING("Who had the event, for survival times.")] = None,
    ties: Annotated[str | None, READING("Tied times: efron or breslow.")] = None,
    groups: Annotated[str | None, READING("The column that ties samples together.")] = None,
    no_groups: Annotated[bool, READING.flag("--no-groups", "All samples are independent.")] = False,
    log_cpm: Annotated[bool, READING.flag("--log-cpm", "Use log counts per million.")] = False,
    sheet: Annotated[str | None, READING("The sheet with the variables.")] = None,
    orientation: Annotated[str | None, READING("samples_in_rows or variables_in_rows.")] = None,
    id_column: Annotated[str | None, READING("The column that names the rows.")] = None,
    phenotype_sheet: Annotated[str | None, READING("The sheet with the phenotypes.")] = None,
    phenotype_id_column: Annotated[str | None, READING("The sample sheet's IDs.")] = None,
    min_maf: Annotated[
        float | None, GENOTYPES("The least minor allele frequency.", default="0.01")
    ] = None,
    min_call_rate: Annotated[float | None, GENOTYPES("Of a variant.", default="0.9")] = None,
    min_sample_call_rate: Annotated[float | None, GENOTYPES("Of a sample.", default="0.9")] = None,
    components: Annotated[
        int | None, GENOTYPES("Principal components to allow for.", "COUNT", "as needed")
    ] = None,
    overall: Annotated[
        bool | None,
        MANY.flag("--overall/--each", "Hold α over all responses, or for each.", "each"),
    ] = None,
    scheduler: Annotated[str | None, MANY("A Dask cluster to spread them over.", "ADDRESS")] = None,
    alpha: Annotated[float | None, TESTS("The error rate.", "SHARE", "0.05")] = None,
    level: Annotated[float | None, TESTS("The intervals' level.", "SHARE", "0.95")] = None,
    method: Annotated[str | None, TESTS("The method of the intervals.", default="default")] = None,
    adjustment: Annotated[str | None, TESTS("Of the intervals' p-values.", default="holm")] = None,
    group_method: Annotated[str | None, TESTS("The test of groups.", default="default")] = None,
    tree: Annotated[str | None, TESTS("average, complete or canonical.", default="average")] = None,
    rule: Annotated[str | None, TESTS("inheritance, size or depth.", default="inheritance")] = None,
    stability: Annotated[bool | None, _adding("stability", "Stability selection.")] = None,
    post_selection: Annotated[
        bool | None, _adding("post-selection", "Inference after selection.")
    ] = None,
    model_set: Annotated[bool | None, _adding("model-set", "A confidence set of models.")] = None,
    residuals: Annotated[bool | None, _adding("residuals", "Tests of the model's fit.")] = None,
    missing: Annotated[bool | None, _adding("missing", "Sensitivity to missing values.")] = None,
    design: Annotated[bool | None, _adding("design", "Design diagnostics.")] = None,
    network: Annotated[bool | None, _adding("network", "A network of direct links.")] = None,
    everything: Annotated[bool, FURTHER.flag("--all", "All of these.")] = False,
    network_model: Annotated[str | None, FURTHER("gaussian or ising.", default="automatic")] = None,
    nodes: Annotated[
        str | None, FURTHER("Names, or how many of the most variable.", "A,B", "findings")
    ] = None,
    assigned: Annotated[
        list[str] | None,
        FURTHER("Any setting, such as network.nodes=50.", "KEY=VALUE", name="--set"),
    ] = None,
) -> None:
    """Analyse a table or genotypes, and write a report, tables, a methods text and a script."""
    with lasting():
        from hdexplore.cli import assignments, running

    if groups and no_groups:
        raise DataError("Give --groups or --no-groups, not both.")
    reading = given(
        source=_source(files),
        phenotypes=phenotypes,
        covariate_file=covariate_file,
        covariates=names(covariates),
        categorical=names(categorical),
        exclude=names(exclude),
        family=family,
        event=event,
        reference=reference,
        status=status,
        ties=ties,
        groups=False if no_groups else groups,
        log_cpm=log_cpm or None,
        sheet=sheet,
        orientation=orientation,
        id_column=id_column,
        phenotype_sheet=phenotype_sheet,
        phenotype_id_column=phenotype_id_column,
        min_maf=min_maf,
        min_call_rate=min_call_rate,
        min_sample_call_rate=min_sample_call_rate,
        components=components,
    )
    methods = {
        "intervals": given(level=level, method=method, adjustment=adjustment),
        "hierarchy": given(method=group_method, tree=tree, rule=rule),
    }
    typed = (
        f"network.{key}={value}" for key, value in given(model=network_model, nodes=nodes).items()
    )
    for section, keywords in assignments.read([*typed, *(assigned or ())]).items():
        methods[section] = methods.get(section, {}) | keywords
    switches = {
        "stability": stability,
        "post_selection": post_selection,
        "model_set": model_set,
        "residuals": residuals,
        "missing": missing,
        "design": design,
        "network": network,
    }
    further = dict.fromkeys(switches if everything else (), True) | given(**switches)
    order = running.Order(
        reading, response, alpha, methods, further, settings, other_data, overall, scheduler,
        out, overwrite,
    )  # fmt: skip
    say(running.run(order))


def _source(files: list[Path] | None) -> Path | list[Path] | None:
    if not files:
        return None
    paths = list(map(with_suffix, files))
    if absent := [path for path in paths[1:] if not path.exists()]:
        raise DataError(
            f"There is no file {absent[0]}. If it belongs to an option, put commas between names, "
            "and quotation marks around a name with a space."
        )
    return paths if len(paths) > 1 else paths[0]
