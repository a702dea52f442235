// The life cycle that Streamlit expects of a component.

import { readTheme } from "./theme.js";

/**
 * Streamlit calls the result again whenever the data or the theme change. A `View` is made once
 * as `new View(root, data)`, and then told `update(data, theme, setStateValue)` and `draw()`.
 */
export function mount(View) {
  const mounted = new WeakMap();
  return ({ parentElement, data, setStateValue }) => {
    const root = parentElement.querySelector(".component");
    if (!mounted.has(root)) {
      const view = new View(root, data);
      mounted.set(root, { view, observer: onWidthChange(root, () => view.draw()) });
    }
    const { view, observer } = mounted.get(root);
    view.update(data, readTheme(root, data.palettes), setStateValue);
    view.draw();
    return () => observer.disconnect();
  };
}

function onWidthChange(element, react) {
  let width = element.clientWidth;
  const observer = new ResizeObserver(() => {
    if (element.clientWidth === width || element.clientWidth === 0) return;
    width = element.clientWidth;
    // Drawing changes the height, which an observer may not do to what it observes.
    requestAnimationFrame(react);
  });
  observer.observe(element);
  return observer;
}
