"""What a study and a plan come to, in sentences."""

from typing import Any

import pandas as pd

from hdexplore.data.wording import counted, listing, percent
from hdexplore.experiments.measures import LOCATED, described
from hdexplore.experiments.planner import SamplePlan
from hdexplore.experiments.registry import METHODS
from hdexplore.experiments.settings import Scenario
from hdexplore.experiments.studies import Study

SETTING_TITLES = {
    "n": "Samples, n",
    "p": "Variables, p",
    "active": "True effects",
    "correlation": "Correlation",
    "snr": "Signal to noise",
    "noise": "Type of error",
    "design": "Design",
    "block_size": "Block size",
    "family": "Family",
    "cases": "Share of cases",
    "case": "Case",
}
NOISE_TITLES = {"gaussian": "Normal", "t3": "Heavy tails", "unequal": "Unequal variances"}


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
    summary = study.summary
    if summary.empty:
        return "No method has given a result yet."
    so_far = f"After {study.done:,} of {study.total:,} repeats" * (study.done < study.total)
    if study.varied:
        rows = summary[summary["measure"] == (measure or main_measure(study))]
        return f"{so_far}: " * bool(so_far) + _of_sweep(study, rows)
    method = summary["method"].iloc[0]
    means = summary[summary["method"] == method].set_index("measure")["mean"]
    said = {key: amount(str(key), value) for key, value in means.items()}
    parts = []
    if "power" in said:
        group = (
            f" alone and {said['group_power']} in a small group" if "group_power" in said else ""
        )
        parts.append(f"found {said['power']} of the true variables{group}")
    if "false_any" in said:
        parts.append(f"made a false finding in {said['false_any']} of repeats")
    if not parts:
        key = str(means.index[0])
        parts.append(f"scored {said[key]} on “{described(key).title}”")
    opening = so_far or f"In {counted(study.done, 'repeat')}"
    return f"{opening}, {method_title(method)} {', and '.join(parts)}."


def _of_sweep(study: Study, rows: pd.DataFrame) -> str:
    if rows.empty:
        return "No method has given this measure yet."
    measure, method = rows["measure"].iloc[0], rows["method"].iloc[0]
    rows = rows[rows["method"] == method]

    def at(row: "pd.Series[Any]") -> str:
        steps = (f"{_short_title(key)} {step_title(key, row[key]).lower()}" for key in study.varied)
        return f"{amount(measure, row['mean'])} ({', '.join(steps)})"

    ends = rows.astype(object).iloc[[0, -1]]
    if len(study.varied) == 2 or isinstance(rows[study.varied[0]].iloc[0], str):
        ends = rows.sort_values("mean", kind="stable").astype(object).iloc[[0, -1]]
    subject = f"For {method_title(method)}, “{described(measure).title}”"
    if len(rows) == 1:
        return f"{subject} is {at(ends.iloc[0])}."
    return f"{subject} goes from {at(ends.iloc[0])} to {at(ends.iloc[1])}."


def _short_title(setting: str) -> str:
    return f"{setting} =" if setting in ("n", "p") else f"{SETTING_TITLES[setting].lower()}:"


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
    return f"{sentence} Whiskers are 95% intervals for Monte Carlo error."


def differences(pinned: Study, present: Study) -> str:
    """How the pinned scenario differs from the present one."""
    old, new = pinned.settings.to_json(), present.settings.to_json()
    titles = SETTING_TITLES | {"alpha": "α", "repeats": "Repeats", "rng": "Seed"}
    changes = [
        f"{titles[key]}: {step_title(key, old[key])}"
        for key in titles
        if old.get(key) not in (None, new.get(key)) and not isinstance(old[key], list)
    ]
    if old["new_x"] != new["new_x"]:
        changes.append("A new X for each repeat" if old["new_x"] else "One X")
    return "; ".join(changes) or "The same scenario"


def signal_size(scenario: Scenario) -> str:
    """What the signal to noise ratio means for one variable."""
    if scenario.effects == 0:
        return "No variable has an effect."
    each = (scenario.snr / scenario.effects) ** 0.5
    if scenario.family == "binomial":
        return f"One standard deviation of a true variable moves the log odds by about {each:.2g}."
    return (
        f"The true variables explain {scenario.snr / (1 + scenario.snr):.0%} of the response's "
        f"variance. One standard deviation of each moves it by about {each:.2g} times the noise."
    )


def plan_answer(plan: SamplePlan) -> tuple[str, str]:
    """The number of samples, and how sure it is."""
    settings = plan.settings
    how = (
        "by itself" if settings.find == "variable" else f"or a group of at most {LOCATED} with it,"
    )
    goal = f"find a true variable{', ' if settings.find == 'group' else ' '}{how}"
    chance = f"{percent(settings.power)} of the time"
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
