// The dendrogram. Groups open in the browser; the server then sends the levels below them.

import { html, pointerIn, resize } from "../shared/dom.js";
import { mount } from "../shared/mount.js";
import { clamp } from "../shared/scale.js";
import { card } from "./card.js";
import { downloadPicture } from "./download.js";
import { layOut } from "./layout.js";
import { legend } from "./legend.js";
import { Marks } from "./marks.js";
import { TreeModel } from "./model.js";
import { itemId, picture } from "./picture.js";
import { Viewport, followGestures } from "./viewport.js";
import { description } from "./words.js";

const ZOOM_STEP = 1.4;
// A burst of clicks is reported once, and after the frame that answers the last of them.
const REPORT_DELAY = 120;

class Dendrogram {
  model = new TreeModel();
  view = new Viewport();
  selected = null;
  active = null;

  constructor(root) {
    this.root = root;
    for (const part of ["picture", "legend", "tip", "card"]) {
      this[`${part}Element`] = root.querySelector(`.${part}`);
    }
    const download = (format) =>
      downloadPicture(this.layout, this.view, this.marks, this.data.caption, format);
    this.actions = {
      in: () => this.view.zoomBy(ZOOM_STEP),
      out: () => this.view.zoomBy(1 / ZOOM_STEP),
      fit: () => this.view.fit(),
      reset: () => this.reset(),
      svg: () => download("svg"),
      png: () => download("png"),
    };
    for (const button of root.querySelectorAll("[data-action]")) {
      button.onclick = () => {
        this.actions[button.dataset.action]();
        this.draw();
      };
    }
    const frame = this.pictureElement;
    followGestures(frame, this.view, {
      moved: () => this.drawPicture(),
      tapped: (target) => this.tap(target),
    });
    frame.onkeydown = (event) => this.press(event);
    frame.onpointermove = (event) => this.hover(event);
    frame.onpointerleave = frame.onblur = () => this.showTip(null);
  }

  update(data, theme, setStateValue) {
    const before = this.data;
    Object.assign(this, { data, setStateValue, marks: new Marks(theme, data.alpha) });
    this.model.load(data);
    const { found } = this.model;
    const newLevel = data.alpha !== before?.alpha;
    const newSearch = data.found?.name !== before?.found?.name;
    if (newLevel) this.model.reset();
    if ((newLevel || newSearch) && found !== null) this.model.reveal(found);
    if (newSearch && found !== null) this.selected = this.active = found;
    this.arrange();
    if (newLevel || newSearch) this.view.fit();
    if (before ? newLevel || newSearch : this.selected !== null) this.report();
    if (before && newSearch && found !== null) {
      requestAnimationFrame(() => this.scrollTo(found, "center"));
    }
  }

  reset() {
    this.model.reset();
    this.selected = this.active = null;
    this.arrange();
    this.view.fit();
    this.report();
  }

  arrange() {
    const items = this.model.items();
    this.layout = { items, ...layOut(items) };
    // Sets stand side by side, so their distance from the root means nothing.
    if (this.data.flat) this.layout.axis = null;
    this.byId = new Map(items.map((item) => [itemId(item.id), item]));
    if (!this.item(this.active)) this.active = items[0].id;
    if (!this.item(this.selected)) this.selected = null;
    this.view.measure(this.root.clientWidth, this.layout.height);
  }

  item(id) {
    return this.byId.get(itemId(id));
  }

  itemAt(target) {
    return this.byId.get(target.closest("[role=treeitem]")?.id);
  }

  /** Tell the server all that is open, as quick changes may reach it as one. */
  report() {
    clearTimeout(this.timer);
    const send = () => {
      const state = { open: [...this.model.open], selected: this.selected };
      if (this.root.isConnected) this.setStateValue("view", state);
    };
    this.timer = setTimeout(send, REPORT_DELAY);
  }

  choose(item, { toggle, select }) {
    if (toggle) this.model.toggle(item);
    if (select && !item.fold) this.selected = item.id;
    this.active = item.fold ? item.above.id : item.id;
    this.arrange();
    if (item.fold) this.view.show(this.item(this.active));
    this.showTip(null);
    this.draw();
    this.scrollTo(this.active, "nearest");
    this.report();
  }

  tap(target) {
    const item = this.itemAt(target);
    if (item) this.choose(item, { toggle: item.fold || target.matches(".handle"), select: true });
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { items } = this.layout;
    const item = this.item(this.active);
    const open = item.below.length > 0;
    const step = (by) => this.moveTo(items[clamp(items.indexOf(item) + by, 0, items.length - 1)]);
    const toggle = (select) => this.choose(item, { toggle: true, select });
    const act = (action) => () => {
      this.actions[action]();
      this.drawPicture();
    };
    const reaction = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      Home: () => step(-Infinity),
      End: () => step(Infinity),
      ArrowRight: () => (open ? step(1) : toggle(false)),
      ArrowLeft: () => (open ? toggle(false) : this.moveTo(item.above ?? item)),
      Enter: () => toggle(true),
      " ": () => this.choose(item, { select: true }),
      Escape: () => this.deselect(),
      "+": act("in"),
      "=": act("in"),
      "-": act("out"),
      0: act("fit"),
    }[event.key];
    if (!reaction) return;
    event.preventDefault();
    reaction();
  }

  moveTo(item) {
    this.active = item.id;
    this.view.show(item);
    this.drawPicture();
    this.scrollTo(item.id, "nearest");
    this.showTip(item, { x: this.view.x(item.x), y: this.view.y(item.y) });
  }

  scrollTo(id, block) {
    this.pictureElement.querySelector(`#${itemId(id)} > rect`)?.scrollIntoView({ block });
  }

  deselect() {
    this.selected = null;
    this.draw();
    this.report();
  }

  hover(event) {
    const pointing = event.pointerType === "mouse" && event.buttons === 0;
    this.showTip(pointing && this.itemAt(event.target), pointerIn(this.pictureElement, event));
  }

  showTip(item, at) {
    const tip = this.tipElement;
    tip.hidden = !item;
    if (!item) return;
    tip.replaceChildren(...description(item).map((line) => html("p", {}, line)));
    const above = at.y + tip.offsetHeight + 18 > this.view.height;
    tip.style.left = `${clamp(at.x + 14, 0, this.view.width - tip.offsetWidth)}px`;
    tip.style.top = `${above ? at.y - tip.offsetHeight - 14 : at.y + 18}px`;
  }

  draw() {
    const { view, marks, layout, data } = this;
    view.measure(this.root.clientWidth, layout.height);
    this.drawPicture();
    const key = legend(marks, layout.items, view.width);
    resize(this.legendElement, view.width, key.height).replaceChildren(...key.parts);

    const node = this.item(this.selected);
    const group = data.group?.id === this.selected ? data.group : null;
    const close = () => {
      this.deselect();
      this.pictureElement.focus({ preventScroll: true });
    };
    this.cardElement.hidden = !node;
    this.cardElement.replaceChildren(...(node ? card(node, group, marks.theme, close) : []));
  }

  drawPicture() {
    const { view, selected, active } = this;
    const frame = resize(this.pictureElement, view.width, view.height);
    frame.replaceChildren(...picture(this.layout, view, this.marks, { selected, active }));
    frame.setAttribute("aria-activedescendant", itemId(active));
    frame.classList.toggle("zoomed", view.zoom > 1);
  }
}

export default mount(Dendrogram);
