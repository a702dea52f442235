// Pan and zoom. Distances stretch, while text and strokes keep their size.

import { pointerIn } from "../shared/dom.js";
import { clamp } from "../shared/scale.js";

export const AXIS_HEIGHT = 46;
const MARGIN = 12;
const HEIGHT = { least: 150, wanted: 620, most: 1400 };
// Rows can be squeezed this far before their labels touch.
const LEGIBLE = 0.68;
const DRAG_THRESHOLD = 4;

export class Viewport {
  zoom = 1;
  squeeze = 1;
  left = 0;
  top = 0;

  /** Take the size of the frame and of what is in it. The frame grows with it, up to a limit. */
  measure(width, content) {
    this.width = width;
    this.content = content;
    /** Where the branches end and the labels start. */
    this.edge = width - clamp(0.36 * width, Math.min(170, width / 2), 320);
    const inner = clamp(content * this.squeeze, HEIGHT.least, HEIGHT.most);
    this.height = Math.ceil(inner + AXIS_HEIGHT + MARGIN);
    this.inner = inner;
    this.pan(0, 0);
  }

  fit() {
    const legible = clamp(HEIGHT.wanted / this.content, LEGIBLE, 1.35);
    this.squeeze = Math.min(legible, HEIGHT.most / this.content);
    this.zoom = 1;
    this.measure(this.width, this.content);
  }

  /** A viewport that holds everything at a legible size. */
  unbounded(width) {
    const view = new Viewport();
    view.measure(width, this.content);
    view.height = Math.ceil(this.content + AXIS_HEIGHT + MARGIN);
    view.top = 0;
    return view;
  }

  get stretch() {
    return this.squeeze * this.zoom;
  }

  get span() {
    return (this.edge - MARGIN) * Math.max(this.zoom, 1);
  }

  x(share) {
    return MARGIN + this.left + share * this.span;
  }

  y(position) {
    return AXIS_HEIGHT + this.top + position * this.stretch;
  }

  pan(across, down) {
    const spare = this.inner - this.content * this.stretch;
    this.left = clamp(this.left + across, this.edge - MARGIN - this.span, 0);
    this.top = spare > 0 ? spare / 2 : clamp(this.top + down, spare, 0);
  }

  zoomBy(factor, about = { x: this.edge, y: this.height / 2 }) {
    const share = (Math.min(about.x, this.edge) - this.x(0)) / this.span;
    const position = (about.y - this.y(0)) / this.stretch;
    const least = Math.min(1, this.inner / (this.content * this.squeeze));
    this.zoom = clamp(this.zoom * factor, least, 6 / Math.min(this.squeeze, 1));
    this.pan(Math.min(about.x, this.edge) - this.x(share), about.y - this.y(position));
  }

  /** Pan no further than it takes to show an item. */
  show(item) {
    const [x, y] = [this.x(item.x), this.y(item.y)];
    this.pan(clamp(x, MARGIN, this.edge) - x, clamp(y, AXIS_HEIGHT + 24, this.height - 36) - y);
  }
}

/** Dragging pans and Ctrl + wheel (or a pinch on a trackpad) zooms. A plain wheel is the page's. */
export function followGestures(element, view, { moved, tapped }) {
  let press = null;
  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    press = { x: event.clientX, y: event.clientY, target: event.target, dragged: false };
    element.setPointerCapture(event.pointerId);
  };
  element.addEventListener("pointermove", (event) => {
    if (!press) return;
    const [across, down] = [event.clientX - press.x, event.clientY - press.y];
    if (!press.dragged && Math.hypot(across, down) < DRAG_THRESHOLD) return;
    press = { x: event.clientX, y: event.clientY, dragged: true };
    view.pan(across, down);
    moved();
  });
  // Not a click handler: a redraw between press and release replaces the element pressed.
  element.onpointerup = () => {
    if (press && !press.dragged) tapped(press.target);
    press = null;
  };
  element.onpointercancel = () => (press = null);
  const zoomOnWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    view.zoomBy(Math.exp(-clamp(event.deltaY, -40, 40) / 150), pointerIn(element, event));
    moved();
  };
  element.addEventListener("wheel", zoomOnWheel, { passive: false });
}
