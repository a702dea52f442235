import os
import subprocess
import sys
from pathlib import Path

HEAD = "from hdexplore.arrays import kernel\n"
MIDDLE = HEAD + "import low\n@kernel\ndef middle():\n    return low.low()\n"
TOP = HEAD + "from middle import middle\n@kernel\ndef top():\n    return middle()\n"
RUN = "from top import top; print(top(), len(top.stats.cache_hits))"


def test_a_cached_kernel_follows_a_change_to_one_that_it_calls(tmp_path):
    def run(value):
        (tmp_path / "low.py").write_text(f"{HEAD}@kernel\ndef low():\n    return {value}\n")
        paths = {"PYTHONPATH": str(Path(__file__).parents[1])}
        line = [sys.executable, "-B", "-c", RUN]
        return subprocess.check_output(line, cwd=tmp_path, env=os.environ | paths).split()

    (tmp_path / "middle.py").write_text(MIDDLE)
    (tmp_path / "top.py").write_text(TOP)
    assert [run(1), run(1), run(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
