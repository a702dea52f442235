"""Choose the data, and see what they hold."""

from hdexplore.data.wording import counted
from hdexplore.ui import state, text

data = state.data()
text.lead(f"{counted(data.n, 'sample')} and {counted(data.p, 'variable')}.")
text.notes(data.notes)
