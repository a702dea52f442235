"""What a study and a plan come to, in sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from hdexplore.data.wording import counted, listing, percent
from hdexplore.experiments.measures import described
from hdexplore.experiments.planner import GOALS, SamplePlan
from hdexplore.experiments.registry import METHODS
from hdexplore.experiments.settings import Scenario
from hdexplore.experiments.studies import Study

SETTING_TITLES = {
    "n": "Samples, n",
    "p": "Variables, p",
    "active": "True effects",
    "correlation": "Correlation",
    "snr": "Signal to noise",
    "noise": "Kind of noise",
    "design": "Design",
    "block_size": "Block size",
    "family": "Family",
    "cases": "Share of cases",
    "censored": "Share censored",
    "case": "Case",
}
NOISE_TITLES = {"gaussian": "Normal", "t3": "Heavy tails", "unequal": "Unequal variances"}
_NOISE_PHRASES = {"gaussian": "normal noise", "t3": "heavy tails", "unequal": "unequal variances"}
_PHRASES = {
    "power": "found {} of the true variables alone",
    "group_power": "found {} of the true variables alone or in a small group",
    "false_any": "made a false finding {} of the time",
    "any_power": "found something true {} of the time",
    "coverage": "covered {} of the true effects",
    "null_coverage": "covered {} of the effects that are zero",
    "screening": "selected all true variables {} of the time",
    "edge_power": "found {} of the true edges",
}


def step_title(setting: str, value: Any) -> str:
    """One value of a varied setting."""
    if isinstance(value, str):
        return NOISE_TITLES[value] if setting == "noise" else value
    return f"{value:g}" if isinstance(value, float) else f"{value:,}"


def amount(measure: str, value: float) -> str:
    if not described(measure).share:
        return f"{value:.3g}"
    return f"{value:.1%}".replace(".0%", "%") if 0 < value < 0.1 else f"{value:.0%}"


def method_title(key: str) -> str:
    return METHODS[key].title if key in METHODS else key


def main_measure(study: Study) -> str:
    """The measure that a picture shows unless asked for another."""
    present = list(dict.fromkeys(study.summary["measure"]))
    return next((key for key in ("power", "false_any", *present) if key in present), "power")


def answer(study: Study, measure: str | None = None) -> str:
    """The result for the first method; in a sweep, how `measure` moves."""
    summary, measure = study.summary, measure or main_measure(study)
    if study.varied:
        summary = summary[summary["measure"] == measure]
    if summary.empty:
        return "No method has given a result yet."
    method = summary["method"].iloc[0]
    rows = summary[summary["method"] == method]
    if study.done < study.total:
        opening = f"After {study.done:,} of {study.total:,} repeats"
    else:
        opening = f"In {counted(study.settings.repeats, 'repeat')}{' each' * bool(study.varied)}"
    result = _of_sweep(study, rows, measure) if study.varied else _of_scenario(rows)
    return f"{opening}, {method_title(method)} {result}."


def _phrase(measure: str, value: float) -> str:
    form = _PHRASES.get(measure)
    said = amount(measure, value)
    return form.format(said) if form else f"had a mean “{described(measure).title}” of {said}"


def _of_scenario(rows: pd.DataFrame) -> str:
    means = dict(zip(rows["measure"], rows["mean"], strict=True))
    keys = [key for key in ("power", "false_any") if key in means] or list(means)[:1]
    parts = [_phrase(key, means[key]) for key in keys]
    if "group_power" in means:
        parts[0] += f" ({amount('group_power', means['group_power'])} with small groups)"
    return ", and ".join(parts)


def _of_sweep(study: Study, rows: pd.DataFrame, measure: str) -> str:
    """From the first step to the last; or, where steps have no order, from least to most."""
    if len(study.varied) == 2 or isinstance(rows[study.varied[0]].iloc[0], str):
        rows = rows.sort_values("mean", kind="stable")
    first, *rest = rows.to_dict("records")

    def at(row: Mapping[Any, Any]) -> str:
        return " and ".join(_step(key, row[key]) for key in study.varied)

    last = "".join(f", and {amount(measure, row['mean'])} with {at(row)}" for row in rest[-1:])
    return f"{_phrase(measure, first['mean'])} with {at(first)}{last}"


def _step(setting: str, value: Any) -> str:
    title = step_title(setting, value)
    if setting in ("n", "p", "alpha"):
        return f"{'α' if setting == 'alpha' else setting} = {title}"
    if setting == "active":
        return counted(value, "true effect")
    if setting == "noise":
        return _NOISE_PHRASES[value]
    return f"{SETTING_TITLES.get(setting, setting).lower()} {title}"


def promise(study: Study) -> str:
    """Which methods promise an error rate, and whether the study speaks against any of them."""
    alpha, summary = study.settings.alpha, study.summary
    vouched = [key for key in study.settings.methods if key in METHODS and METHODS[key].vouched]
    if not vouched:
        return "None of these methods promises to keep false findings below α."
    rows = summary[(summary["measure"] == "false_any") & summary["method"].isin(vouched)]
    verb = "allows" if len(vouched) == 1 else "allow"
    names = listing(map(method_title, vouched))
    sentence = f"{names} {verb} a false finding in {percent(alpha)} of repeats."
    over = list(dict.fromkeys(rows.loc[rows["low"] > alpha, "method"]))
    if over and study.done == study.total:  # Looking after every repeat would cry wolf.
        where = " at some step" * bool(study.varied)
        culprits = listing(map(method_title, over))
        return f"{sentence} The 95% interval of {culprits} is above that{where}."
    return f"{sentence} The charts give 95% intervals for Monte Carlo error."


def differences(pinned: Study, present: Study) -> str:
    """How the pinned scenario differs from the present one."""
    old, new = pinned.settings.to_json(), present.settings.to_json()
    changes = [
        _step("seed" if key == "rng" else key, old[key])
        for key in (*SETTING_TITLES, "alpha", "repeats", "rng")
        if old.get(key) not in (None, new.get(key)) and not isinstance(old[key], list)
    ]
    if old["new_x"] != new["new_x"]:
        changes.append("a new X for each repeat" if old["new_x"] else "one X")
    if pinned.design is not present.design and old["design"] == new["design"]:
        changes.append("other data")
    return ", ".join(changes) or "the same as now"


def signal_size(scenario: Scenario) -> str:
    """What the signal to noise ratio means for one variable."""
    if scenario.effects == 0:
        return "No variable has an effect."
    each = (scenario.snr / scenario.effects) ** 0.5
    if scenario.family != "gaussian":
        scale = "log odds" if scenario.family == "binomial" else "log hazard"
        return f"One standard deviation of a true variable moves the {scale} by about {each:.2g}."
    return (
        f"The true variables explain {scenario.snr / (1 + scenario.snr):.0%} of the response's "
        f"variance. One standard deviation of each moves it by about {each:.2g} times the noise."
    )


def check_answer(plan: SamplePlan, check: Study) -> str:
    """Whether a fresh study at the planned n bears the plan out."""
    measure = GOALS[plan.settings.find]
    row = check.summary[check.summary["measure"] == measure].iloc[0]
    mean, low, high = (amount(measure, row[key]) for key in ("mean", "low", "high"))
    wanted = plan.settings.power
    verdict = (
        "falls short of" if row["high"] < wanted else "is above" if row["low"] > wanted else "fits"
    )
    return (
        f"The fresh study has a power of {mean} in {counted(check.done, 'repeat')} (95% interval "
        f"{low} to {high}), which {verdict} the {percent(wanted)} wanted."
    )


def plan_answer(plan: SamplePlan) -> tuple[str, str]:
    """The number of samples, and how sure it is."""
    settings = plan.settings
    how = "by itself" if settings.find == "variable" else "or its group"
    goal, chance = f"find a true variable {how}", f"{percent(settings.power)} of the time"
    if plan.n is None:
        best = plan.table["power"].iloc[-1]
        advice = (
            " Variables that are very alike may never be told apart: plan to find their group."
            if settings.find == "variable"
            else ""
        )
        return (
            f"Even {plan.most:,} samples do not {goal} {chance}.",
            f"The power there is about {best:.0%}.{advice}",
        )
    if plan.n <= plan.least:
        return (
            f"{plan.n:,} samples are enough to {goal} {chance}.",
            "The planner tries no fewer than that.",
        )
    high = f"{plan.high:,}" if plan.high else f"more than {plan.most:,}"
    return (
        f"About {plan.n:,} samples are needed to {goal} {chance}.",
        f"The simulation puts the number between {plan.low:,} and {high} (95% interval), if the "
        "effects are as large as assumed.",
    )
