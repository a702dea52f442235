"""Lessons: short experiments for a class, each of which fits on a projector's screen."""

import streamlit as st

from hdexplore import launch
from hdexplore.compute.lessons import slide
from hdexplore.ui import figures, frame, lessons, links, text

links.restore("lesson", lessons.restore)
with frame.heading():
    lesson = lessons.choose()
prose = lesson.text

with st.container(key="slide", gap="xsmall"):
    st.header(prose.question, anchor=False)
    opening = st.container()
    settings = lessons.controls(lesson)
    links.publish(with_data=False, lesson={"name": lesson.name, **settings})
    with opening:
        with st.spinner("Compiling, on the first launch only…" if launch.compiling() else ""):
            shown = slide(lesson.name, **settings)
        text.lead(shown.answer, prose.set_up)

    for column, picture in zip(st.columns(2, gap="medium"), shown.pictures, strict=True):
        with column:
            figures.show(picture, alt=picture.layout.title.text)
    left, right = st.columns(2, gap="medium")
    left.markdown(shown.table)
    right.markdown(f"**What to notice.** {prose.sections['What to notice']}")
    st.caption(f"**In the papers.** {prose.sections['In the papers']}")

st.subheader("The exact value", anchor=False)
st.markdown(prose.sections["The exact value"])
st.caption(
    "In the pictures, lines are theory, and dots and bars are simulated. In the table, ± is one "
    "Monte Carlo standard error, → a limit in large samples and ≤ a bound. The papers are "
    "P. Bühlmann, *High-dimensional statistics, with applications to genome-wide association "
    "studies*, and H. S. Battey and D. R. Cox, *Some perspectives on inference in high dimensions*."
)
