"""The three views of the Selection page. Each has its settings, an answer, a chart and a table."""

import streamlit as st

import hdexplore as hd
from hdexplore.charts import model_sets, post_selection, stability
from hdexplore.compute import selection as compute
from hdexplore.data.wording import percent
from hdexplore.methods.catalogue import Choice
from hdexplore.methods.selection import selection_methods as methods
from hdexplore.methods.selection.confidence_set import LARGEST_SIZE
from hdexplore.ui import controls, figures, settings, state, tables, text, waiting


def stable_variables() -> None:
    with controls.panel():
        controls.choose("Method", "stability", "method", methods.STABILITY_METHODS)
        controls.choose("Bound", "stability", "bound", methods.STABILITY_BOUNDS)
        for label, name, written in (
            ("False selections accepted on average", "expected_false", "{:g}".format),
            ("Threshold", "threshold", percent),
        ):
            options = settings.OPTIONS["stability", name]
            st.select_slider(
                label, options, format_func=written, **controls.bound("stability", name)
            )
    result = waiting.result(compute.stability(state.data(), **settings.of("stability")))
    text.lead(stability.answer(result), stability.promise(result))
    figures.show(stability.figure(result), alt="Stability paths")
    text.notes(stability.notes(result))
    st.subheader(f"{state.data().noun.title()}s that were picked", anchor=False)
    tables.show(stability.table(result), alt="Each variable's frequency", file_name="stability.csv")
    st.subheader("The three bounds", anchor=False)
    st.caption(
        f"Each limits the average number of stable {state.data().noun}s among those that are "
        "picked no more often than a typical one. A tighter bound lets the Lasso pick more."
    )
    tables.show(stability.bounds_table(result), alt="The three bounds")


def after_selection() -> None:
    data, method = state.data(), settings.of("post_selection")["method"]
    with controls.panel():
        controls.choose("Method", "post_selection", "method", methods.POST_SELECTION_METHODS)
    _stop_if_refused(methods.POST_SELECTION_METHODS[method])
    lam = state.lambda_for_tests()
    result = waiting.result(
        compute.after_selection(data, method=method, level=1 - state.alpha(), lam=lam)
    )
    own = "You chose λ after seeing the data, so the intervals have no stated level."
    text.lead(post_selection.answer(result), post_selection.promise(result) if lam is None else own)
    if not result.table.empty:
        figures.show(post_selection.figure(result), alt="Honest and naive intervals")
        st.caption("A naive fit uses all samples as if the model had been chosen in advance.")
    text.notes(post_selection.notes(result))
    if not result.table.empty:
        st.subheader(f"{state.data().noun.title()}s that were picked", anchor=False)
        st.caption(f"In the data's own units. The adjustment is over the picked {data.noun}s.")
        table = post_selection.table(result)
        tables.show(table, alt="Both intervals of each variable", file_name="after_selection.csv")


def models() -> None:
    data, method = state.data(), settings.of("model_set")["method"]
    with controls.panel():
        controls.choose("Method", "model_set", "method", methods.MODEL_SET_METHODS)
        size = st.slider(
            f"Most {data.noun}s in a model",
            1,
            LARGEST_SIZE,
            **controls.bound("model_set", "max_size"),
        )
    _stop_if_refused(methods.MODEL_SET_METHODS[method])
    chosen = {"method": method, "alpha": state.alpha(), "max_size": size}
    plain = result = waiting.result(compute.models(data, **chosen))
    terms = [term for term in settings.of("model_set")["terms"] if term in plain.terms.index]
    settings.of("model_set")["terms"] = terms
    if terms:
        result = waiting.optional(compute.models(data, **chosen, terms=terms)) or plain
    text.lead(model_sets.answer(result), model_sets.promise(result))
    telling = result.count > 0 and not result.sizes[0]
    if telling:
        figures.show(model_sets.figure(result), alt="The simplest models that fit")
        st.caption(
            "Each column is a model that fits, and from which nothing can be dropped. Every model "
            f"in the set has a {data.noun} from each band."
        )
    text.notes(model_sets.notes(result))
    if telling:
        st.subheader("Simplest models", anchor=False)
        tables.show(model_sets.table(result), alt="The simplest models", file_name="models.csv")
        _stand_ins(result)
    _terms(plain)


def _stand_ins(result: hd.ModelSet) -> None:
    with st.expander("Shares and stand-ins"):
        st.caption("Shares describe the set. They are not probabilities.")
        if (result.shares < 1).sum() > 1:
            figures.show(model_sets.substitutes_map(result), alt="Which variables stand in")
        tables.show(model_sets.shares_table(result), alt="The share of models with each variable")


def _terms(result: hd.ModelSet) -> None:
    if result.terms.empty:
        return
    with st.expander("Squares and products"):
        st.caption(
            "These have p < 0.01 beside their own factors, as one in a hundred does by chance. "
            "Accept one only if its plot is convincing, and not the work of a few samples."
        )
        names = list(result.terms.index)
        term = st.selectbox("Term to look at", names, key=state.data_key("term-shown"))
        figures.show(model_sets.term_plot(result, term), alt="The response against the term")
        controls.among("Accept as candidates", names, "model_set", "terms")


def _stop_if_refused(method: Choice) -> None:
    if reason := method.refusal(state.data()):
        st.warning(text.plain(reason), icon=":material/block:")
        st.stop()
