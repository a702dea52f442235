"""A dashboard whose work can be held at its own progress report, so that no test races with it."""

import re
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

from playwright.sync_api import expect

from hdexplore import Cancelled, cli, jobs, work
from tests.browser.driver import PATIENCE


class Hold:
    """The tests and the server talk through two files in `folder`."""

    def __init__(self, folder):
        self.file, self.log = Path(folder) / "hold", Path(folder) / "starts"

    def begin(self, kind=""):
        """Hold the jobs whose kind starts so, until one is cancelled or `end` is called."""
        self.file.write_text(kind)

    def end(self):
        self.file.unlink(missing_ok=True)

    def holds(self, kind):
        try:
            return kind.startswith(self.file.read_text())
        except FileNotFoundError:
            return False

    def starts(self, kind):
        return self.log.read_text().splitlines().count(kind)

    def expect_progress(self, tab):
        bar = tab.main.get_by_role("progressbar")
        expect(bar).to_have_attribute("aria-valuenow", re.compile(r"\d\d"))
        assert self.file.exists()

    def cancel_and_run_again(self, tab):
        """The hold ends only when the cancellation reaches the running method."""
        self.expect_progress(tab)
        tab.main.get_by_role("button", name="Cancel").click()
        expect(tab.main).to_contain_text("cancelled")
        for _ in range(PATIENCE // 20):
            if not self.file.exists():
                break
            tab.page.wait_for_timeout(20)
        assert not self.file.exists()
        tab.main.get_by_role("button", name="Run again").click()


def main():
    hold, current, real = Hold(sys.argv.pop(1)), threading.local(), jobs.Runner._run

    def run(runner, job, request):
        current.kind = request.kind
        with hold.log.open("a") as log:
            print(request.kind, file=log)
        real(runner, job, request)

    def running(progress):
        kind = current.kind

        def held(share, step):
            try:
                progress(share, step)
                while share > 0.1 and hold.holds(kind):
                    time.sleep(0.02)
                    progress(share, step)
            except Cancelled:
                if hold.holds(kind):
                    hold.end()
                raise

        return work.running(held)

    jobs.Runner._run, jobs.work = run, SimpleNamespace(running=running)
    cli.main()


if __name__ == "__main__":
    main()
