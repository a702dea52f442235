"""A reader's terminal, in which a command of the manual runs as it is written."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

PATIENCE = 600
# These would make a command behave otherwise than for a reader.
_INHERITED = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "PORT", "PYTHONPATH")


@contextmanager
def started(command, folder, env=(), **options):
    """Yield the process of a shell command, and afterwards end it with all that it started."""
    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    with subprocess.Popen(
        ["bash", "-e", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=inherited | {"STREAMLIT_SERVER_HEADLESS": "true"} | dict(env),
        start_new_session=True,
        text=True,
        **{"stdin": subprocess.DEVNULL} | options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(command, folder, env=(), statuses=(0,)):
    """Run a command to its end, and return what it printed."""
    with started(command, folder, env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode in statuses, f"{command}\n{output}{errors}"
    assert "Traceback" not in errors, f"{command}\n{errors}"
    return output
