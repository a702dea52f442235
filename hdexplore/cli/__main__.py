"""`python -m hdexplore.cli`."""

from hdexplore.cli import main

main(prog_name="hdexplore")
