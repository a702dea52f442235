"""Each benchmark that the manual names runs with the manual's arguments, cut to a small size.

Their figures mean nothing at that size, so a missed target, which gives status 1, is no failure.
"""

import re
import shlex
import shutil
import sys

import pytest

from tests.manual import shell
from tests.manual.pages import PAGES, ROOT, Page

PREFIX = "python -m benchmarks."
ONE_DRAW = "--draws 1 --jobs 1"
# What to run where the manual says NAME or nothing, and the options that follow the manual's own.
SMALL = {
    "calibration": ("t3", f"--designs blocks {ONE_DRAW}"),
    "checks_calibration": ("oracle", f"--only 'core blocks' lattice hubs reference {ONE_DRAW}"),
    "genome_calibration": ("unrelated", f"--repeats 1 {ONE_DRAW}"),
    "genome_speed": ("responses", "--scale 0.03"),
    "genotype_reading": ("60 200", ""),
    "load": ("", "--visitors 2 --moves 3 --pause 0"),
    "planning": ("binary", "--repeats 50"),
    "reading": ("", "--samples 20 --variables 30"),
    "response_times": ("", "--tries 1"),
    "scaling": ("path", "--shape 30x50"),
    "selection_calibration": ("core", f"--designs blocks {ONE_DRAW}"),
    "shapes": ("", "--shapes 30x50 --kinds 'strong, dense' --no-peers"),
    "speed": ("stability", ""),
    "study_speed": ("", "--repeats 4"),
}
NEEDS_DATA = {"response_times", "speed"}
NEEDS_PROGRAM = {"genotype_reading": "plink2", "response_times": "chromium"}
HAS_TARGETS = {"load", "reading", "response_times", "shapes", "speed"}


def documented():
    """The manual's commands less `PREFIX`, and each other benchmark in the table of them all."""
    commands = {command for page in PAGES for command in page.commands}
    called = {
        command.removeprefix(PREFIX) for command in commands if re.match(rf"{PREFIX}\w", command)
    }
    cells = re.findall(r"^\| (`.*?) \|", Page("benchmarks/README.md").text, re.MULTILINE)
    listed = {
        name
        for name in re.findall(r"`(\w+)`", " ".join(cells))
        if (ROOT / "benchmarks" / f"{name}.py").exists()
    }
    return sorted(called | (listed - {command.split()[0] for command in called}))


@pytest.mark.parametrize("command", documented())
def test_it_runs(command, request):
    name, _, arguments = command.partition(" ")
    assert name in SMALL, f"say in SMALL how {name} runs in a few seconds"
    if name in NEEDS_DATA:
        request.getfixturevalue("shared")
    if name in NEEDS_PROGRAM and not shutil.which(NEEDS_PROGRAM[name]):
        pytest.skip(f"{NEEDS_PROGRAM[name]} is not on PATH")

    part, options = SMALL[name]
    arguments = re.sub(r"^(NAME|(?=-)|$)", f"{part} ", arguments)
    line = f"{shlex.quote(sys.executable)} -m benchmarks.{name} {arguments} {options}"
    output = shell.run(line, ROOT, statuses=(0, 1) if name in HAS_TARGETS else (0,))
    assert re.search(r"\d\.\d|\d ms", output), output
