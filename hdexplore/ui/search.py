"""The box in which to find a variable by its name."""

from typing import Any

from hdexplore.ui import state

_MOST_LISTED = 50_000


def options(key: str) -> dict[str, Any]:
    """The arguments for `st.selectbox` or `st.multiselect`.

    A longer list than a browser takes easily is left out. Names are then typed in full, and what
    comes back may be no variable's name.
    """
    data = state.data()
    listed = data.p <= _MOST_LISTED
    return {
        "label": f"Find a {data.noun}",
        "label_visibility": "collapsed",
        "placeholder": f"Find a {data.noun}" if listed else f"Type a {data.noun}'s full name",
        "options": data.names if listed else (),
        "accept_new_options": not listed,
        "filter_mode": "contains",
        "key": state.data_key(key),
        "persist_state": "session",
    }
