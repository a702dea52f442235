// Stands in for the dashboard's server. `drawTree` is the dashboard's own component.

const host = document.getElementById("tree");
const parentElement = host.attachShadow({ mode: "open" });
parentElement.append(document.getElementById("tree-markup").content);
const { cards, ...data } = JSON.parse(document.getElementById("tree-data").textContent);
let group = null;

const draw = () => drawTree({ parentElement, data: { ...data, group }, setStateValue });

function setStateValue(_, { selected }) {
  const wanted = cards[selected] ?? null;
  host.classList.toggle("bare", wanted === null);
  if (wanted === group) return;
  group = wanted;
  draw();
}

draw();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
matchMedia("print").addEventListener("change", draw);

// In a notebook, the frame grows with the tree.
const frame = window.frameElement;
if (frame) {
  const fit = () => (frame.style.height = `${document.documentElement.offsetHeight + 1}px`);
  new ResizeObserver(fit).observe(document.body);
}
