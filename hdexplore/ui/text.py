"""Put words and numbers on the page. Whatever came from a user's file stays text."""

import re
from collections.abc import Sequence

import streamlit as st

# A word that Markdown, or what Streamlit adds to it (emoji, colours, maths, links), would act on.
_MARKUP = re.compile(r"[\\`*~\[\]<>$&#|@]|:\S|--|www\.|(?<![^\W_])_|_(?![^\W_])", re.IGNORECASE)
# Streamlit rewrites ":material/" before it parses, so even within code.
_ICON_SLASH = re.compile(r"(?<=:material)/")
_LIST_MARKER = re.compile(r"[-+]|\d+[.)]")


def plain(text: str) -> str:
    """Markdown that shows `text` as it is. Use it on any label or message that holds a name.

    Backslashes do not stop links or emoji, so words that could be taken for markup become code.
    """
    words = text.split()
    for i, word in enumerate(words):
        if _MARKUP.search(word) or (i == 0 and _LIST_MARKER.fullmatch(word)):
            words[i] = "/".join(map(_code, _ICON_SLASH.split(word)))
    return " ".join(words)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return text and f"{fence} {text} {fence}"


def lead(answer: str, promise: str = "") -> None:
    """Open a page with its answer, then how far it can be trusted. Both are plain text."""
    with st.container(key="lead", gap="xsmall"):
        st.markdown(plain(answer))
        if promise:
            st.caption(plain(promise))


def notes(sentences: Sequence[str]) -> None:
    """A list of remarks, such as what reading or a method had to do."""
    if sentences:
        st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))
