// Streamlit adds to the browser's history whenever the query changes, so Back would step through
// addresses that all show the same page. Only another page, or a move in a lesson or a study, is
// something that Back undoes. Any other change takes the place of the present entry.
history.pushState = (state, title, address) => {
  const next = new URL(address, location.href);
  const undoable = ({ search }) => /[?&](lesson|study|planner)\./.test(search);
  const step = next.pathname !== location.pathname || (undoable(location) && undoable(next));
  History.prototype[step ? "pushState" : "replaceState"].call(history, state, title, address);
};
