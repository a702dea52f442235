"""The manual as the tests see it: its pages, and their code, commands, links and headings."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]

_PROGRAMS = "hdexplore|make|pip|python3?|pytest|streamlit|dask|sudo|nginx|plink2|git|Rscript"
_COMMAND = re.compile(rf"(\w+=\S+ )*({_PROGRAMS}) ")


@dataclass(frozen=True)
class Page:
    name: str

    def __str__(self):
        return self.name

    @cached_property
    def text(self):
        return (ROOT / self.name).read_text("utf-8")

    @cached_property
    def tokens(self):
        blocks = MarkdownIt().enable("table").parse(self.text)
        return [token for block in blocks for token in (block, *(block.children or ()))]

    def of_type(self, *types):
        return [token for token in self.tokens if token.type in types]

    def fences(self, language):
        return [token.content for token in self.of_type("fence") if token.info == language]

    @property
    def spans(self):
        return [token.content for token in self.of_type("code_inline")]

    @property
    def commands(self):
        """Each command of its `sh` blocks, and each code span that calls a program, in order."""
        return [
            command
            for token in self.of_type("fence", "code_inline")
            if token.info == "sh" or (not token.block and _COMMAND.match(token.content))
            for command in lines(token.content)
        ]

    @property
    def links(self):
        tokens = self.of_type("link_open", "image")
        return [token.attrGet("href") or token.attrGet("src") for token in tokens]

    @property
    def anchors(self):
        """As GitHub names the headings."""
        pairs = zip(self.tokens, self.tokens[1:], strict=False)
        headings = (text.content for token, text in pairs if token.type == "heading_open")
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def lines(script):
    """Its commands, without comments and with continued lines joined."""
    bare = re.sub(r"(^| )# .*", "", re.sub(r" *\\\n *", " ", script), flags=re.MULTILINE)
    return [command.strip() for command in re.split(r"\n|&&", bare) if command.strip()]


PAGES = [
    Page(path.relative_to(ROOT).as_posix())
    for pattern in ("*.md", "docs/**/*.md", "benchmarks/*.md", "sample_data/*.md")
    for path in sorted(ROOT.glob(pattern))
]
