"""The `hdexplore` command."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from hdexplore.commands.study import study
from hdexplore.commands.terminal import names, one_line, say
from hdexplore.errors import DataError
from hdexplore.version import VERSION

_PACKAGE = Path(__file__).resolve().parent
_READING, _GENOTYPES, _TESTS, _MANY = "Reading", "Genotypes", "Tests", "Many responses"
_FURTHER = "Further methods"


class _Commands(TyperGroup):
    """`dashboard` is implied where no command is named, and every refusal is one line."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, "--help", "--version")
        return super().parse_args(ctx, args if named else ["dashboard", *args])

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            _refuse(error.format_message(), error.exit_code)
        except DataError as error:
            _refuse(str(error))
        except OSError as error:
            _refuse(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        except MemoryError:
            _refuse("This computer ran out of memory. Use fewer variables or samples.")


def _refuse(message: str, code: int = 1) -> NoReturn:
    print(f"hdexplore: {one_line(message)}", file=sys.stderr)
    raise typer.Exit(code)


main = typer.Typer(cls=_Commands, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hdexplore {VERSION}")
        raise typer.Exit


@main.callback()
def _about(
    _: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Which variables matter, and how sure can you be?

    With no command, as in `hdexplore FILE --port 8600`, it serves the dashboard.
    """


def _app_script() -> Path:
    """app.py, which a wheel carries inside the package and a clone keeps beside it."""
    installed = _PACKAGE / "dashboard" / "app.py"
    return installed if installed.exists() else _PACKAGE.parent / "app.py"


def _with_suffix(file: Path | None) -> Path | None:
    """The file that is meant, as PLINK's users name a set of files without their suffixes."""
    if file is None or file.exists():
        return file
    return next(filter(Path.is_file, (Path(f"{file}{end}") for end in (".bed", ".pgen"))), file)


@main.command()
def dashboard(
    file: Annotated[
        Path | None,
        Argument(dir_okay=False, help="A table or genotypes to open."),
    ] = None,
    port: Annotated[
        int | None,
        Option(min=1, max=65535, help="The port.", show_default="the first free from 8501"),
    ] = None,
    data_dir: Annotated[
        Path | None,
        Option(
            exists=True,
            file_okay=False,
            resolve_path=True,
            metavar="DIR",
            help="A folder whose files the Data page may open, with no upload.",
        ),
    ] = None,
) -> None:
    """Serve the dashboard, to this computer only."""
    import click  # Streamlit's own command line runs on it.
    from streamlit.web import cli as streamlit  # Slow to import, and --help does not need it.

    if file := _with_suffix(file):
        if not file.exists():
            raise typer.BadParameter(f"There is no file {file}.", param_hint="FILE")
        os.environ["HDEXPLORE_FILE"] = str(file.resolve())
    if data_dir:
        os.environ["HDEXPLORE_DATA_DIR"] = str(data_dir)
    options = [f"--server.port={port}"] if port else []
    with suppress(click.Abort):  # This is what Ctrl+C becomes.
        streamlit.main(["run", str(_app_script()), *options], "streamlit", standalone_mode=False)


def _reading(text: str, metavar: str = "NAME") -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=_READING, show_default=False)


def _testing(text: str, default: str, metavar: str = "NAME") -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=_TESTS, show_default=default)


def _filtering(text: str, default: str, metavar: str = "SHARE") -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=_GENOTYPES, show_default=default)


def _flag(name: str, text: str, panel: str | None = None, default: str | bool = False) -> Any:
    # Without the empty metavar the help shows <bool>, as if a flag took a value.
    return Option(name, help=text, metavar="", rich_help_panel=panel, show_default=default)


def _adding(name: str, text: str) -> Any:
    return _flag(f"--{name}/--no-{name}", text, _FURTHER)


def _tuning(text: str, default: str | bool, metavar: str, *flags: str) -> Any:
    return Option(
        *flags, help=text, metavar=metavar, rich_help_panel=_FURTHER, show_default=default
    )


@main.command()
def analyse(
    out: Annotated[Path, Option(help="The folder for the results.", metavar="DIR")],
    file: Annotated[Path | None, Argument(help="A table, or genotypes.", metavar="FILE")] = None,
    settings: Annotated[
        Path | None, Option(help="Repeat the analysis in a settings.json.", metavar="FILE")
    ] = None,
    other_data: Annotated[
        bool, _flag("--other-data", "Use --settings even if the data are not the same.")
    ] = False,
    overwrite: Annotated[
        bool, _flag("--overwrite", "Replace the results already in the folder.")
    ] = False,
    response: Annotated[str | None, _reading("The column to explain, or several.", "A,B")] = None,
    phenotypes: Annotated[Path | None, _reading("A sample sheet, joined by ID.", "FILE")] = None,
    covariate_file: Annotated[Path | None, _reading("A sheet of covariates.", "FILE")] = None,
    covariates: Annotated[list[str] | None, _reading("Columns to allow for.", "A,B")] = None,
    exclude: Annotated[list[str] | None, _reading("Columns to leave out.", "A,B")] = None,
    family: Annotated[str | None, _reading("gaussian, binomial or cox.")] = None,
    event: Annotated[str | None, _reading("The class, or status, that is coded 1.")] = None,
    reference: Annotated[str | None, _reading("The class that is coded 0.")] = None,
    status: Annotated[str | None, _reading("Who had the event, for survival times.")] = None,
    ties: Annotated[str | None, _reading("Tied times: efron or breslow.")] = None,
    groups: Annotated[str | None, _reading("The column that ties samples together.")] = None,
    no_groups: Annotated[
        bool, _flag("--no-groups", "All samples are independent.", _READING)
    ] = False,
    log_cpm: Annotated[bool, _flag("--log-cpm", "Use log counts per million.", _READING)] = False,
    sheet: Annotated[str | None, _reading("The sheet with the variables.")] = None,
    orientation: Annotated[str | None, _reading("samples_in_rows or variables_in_rows.")] = None,
    id_column: Annotated[str | None, _reading("The column that names the rows.")] = None,
    phenotype_sheet: Annotated[str | None, _reading("The sheet with the phenotypes.")] = None,
    phenotype_id_column: Annotated[str | None, _reading("The sample sheet's IDs.")] = None,
    min_maf: Annotated[
        float | None, _filtering("The least minor allele frequency.", "0.01")
    ] = None,
    min_call_rate: Annotated[float | None, _filtering("Of a variant.", "0.9")] = None,
    min_sample_call_rate: Annotated[float | None, _filtering("Of a sample.", "0.9")] = None,
    components: Annotated[
        int | None, _filtering("Principal components to allow for.", "as needed", "COUNT")
    ] = None,
    overall: Annotated[
        bool | None,
        _flag("--overall/--each", "Hold α over all responses, or for each.", _MANY, "each"),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(
            help="A Dask cluster to spread them over.", metavar="ADDRESS", rich_help_panel=_MANY
        ),
    ] = None,
    alpha: Annotated[float | None, _testing("The error rate.", "0.05", "SHARE")] = None,
    level: Annotated[float | None, _testing("The intervals' level.", "0.95", "SHARE")] = None,
    method: Annotated[str | None, _testing("The method of the intervals.", "default")] = None,
    adjustment: Annotated[str | None, _testing("Of the intervals' p-values.", "holm")] = None,
    group_method: Annotated[str | None, _testing("The test of groups.", "default")] = None,
    tree: Annotated[str | None, _testing("average, complete or canonical.", "average")] = None,
    rule: Annotated[str | None, _testing("inheritance, size or depth.", "inheritance")] = None,
    stability: Annotated[bool | None, _adding("stability", "Stability selection.")] = None,
    post_selection: Annotated[
        bool | None, _adding("post-selection", "Inference after selection.")
    ] = None,
    model_set: Annotated[bool | None, _adding("model-set", "A confidence set of models.")] = None,
    residuals: Annotated[bool | None, _adding("residuals", "Tests of the model's fit.")] = None,
    missing: Annotated[bool | None, _adding("missing", "Sensitivity to missing values.")] = None,
    design: Annotated[bool | None, _adding("design", "Design diagnostics.")] = None,
    network: Annotated[bool | None, _adding("network", "A network of direct links.")] = None,
    everything: Annotated[bool, _flag("--all", "All of these.", _FURTHER)] = False,
    network_model: Annotated[str | None, _tuning("gaussian or ising.", "automatic", "NAME")] = None,
    nodes: Annotated[
        str | None, _tuning("Names, or how many of the most variable.", "findings", "A,B")
    ] = None,
    assigned: Annotated[
        list[str] | None,
        _tuning("Any setting, such as network.nodes=50.", False, "KEY=VALUE", "--set"),
    ] = None,
) -> None:
    """Analyse a table or genotypes, and write a report, tables, a methods text and a script."""
    from hdexplore import command  # Slow to import, and --help does not need it.
    from hdexplore.commands import assignments

    if groups and no_groups:
        raise DataError("Give --groups or --no-groups, not both.")
    reading = {
        "source": _with_suffix(file),
        "phenotypes": phenotypes,
        "covariate_file": covariate_file,
        "covariates": names(covariates),
        "exclude": names(exclude),
        "family": family,
        "event": event,
        "reference": reference,
        "status": status,
        "ties": ties,
        "groups": False if no_groups else groups,
        "log_cpm": log_cpm or None,
        "sheet": sheet,
        "orientation": orientation,
        "id_column": id_column,
        "phenotype_sheet": phenotype_sheet,
        "phenotype_id_column": phenotype_id_column,
        "min_maf": min_maf,
        "min_call_rate": min_call_rate,
        "min_sample_call_rate": min_sample_call_rate,
        "components": components,
    }
    methods = {
        "intervals": _given({"level": level, "method": method, "adjustment": adjustment}),
        "hierarchy": _given({"method": group_method, "tree": tree, "rule": rule}),
    }
    of_network = _given({"network.model": network_model, "network.nodes": nodes})
    typed = [*(f"{key}={value}" for key, value in of_network.items()), *(assigned or ())]
    for section, keywords in assignments.read(typed).items():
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
    further = dict.fromkeys(switches if everything else (), True) | _given(switches)
    order = command.Order(
        _given(reading), response, alpha, methods, settings, other_data, overall, scheduler, further
    )
    say(command.run(order, out, overwrite=overwrite))


main.command()(study)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


if __name__ == "__main__":
    main()
