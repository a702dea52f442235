// The live λ control. Everything follows the hand in the browser; Python hears of the release.

import { html, pointerIn } from "../shared/dom.js";
import { mount } from "../shared/mount.js";
import { number } from "../shared/text.js";
import { PathCharts } from "./charts.js";
import { downloadCharts } from "./download.js";
import { FitChart } from "./fit.js";
import { PathModel } from "./model.js";
import { leadSentence, showSelection } from "./selection.js";

// A held arrow key is one move, and not thirty a second.
const KEY_DELAY = 120;

class LassoPath {
  constructor(root, data) {
    this.root = root;
    this.model = new PathModel(data);
    // Read once: later messages only echo a step that the hand may since have left.
    this.step = data.step;
    this.charts = new PathCharts(root.querySelector(".charts"), this.model);
    this.fit = new FitChart(root.querySelector(".fit"), this.model);
    this.lead = root.querySelector(".lead");
    for (const part of root.querySelectorAll("[data-selects]")) {
      if (part.dataset.selects !== String(this.model.selects)) part.remove();
    }

    this.slider = root.querySelector("input");
    this.slider.max = this.model.steps - 1;
    this.slider.oninput = () => this.moveTo(this.slider.valueAsNumber);
    this.slider.onchange = () => this.commit(KEY_DELAY);

    this.jumps = data.landmarks.map(({ step, name, meaning }) => {
      const button = html("button", { title: meaning }, name);
      button.onclick = () => {
        this.moveTo(step);
        this.commit();
      };
      return { button, step };
    });
    root.querySelector(".jumps").append(...this.jumps.map((jump) => jump.button));
    for (const button of root.querySelectorAll("[data-format]")) {
      button.onclick = () => downloadCharts(this.charts, this.step, button.dataset.format);
    }
    this.followDrags(this.charts.element);
  }

  followDrags(element) {
    const follow = (event) => this.moveTo(this.charts.stepAt(pointerIn(element, event).x));
    let before = null;
    element.onpointerdown = (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      before = this.step;
      element.setPointerCapture(event.pointerId);
      this.slider.focus({ preventScroll: true, focusVisible: false });
      follow(event);
    };
    element.onpointermove = (event) => {
      if (before !== null) follow(event);
    };
    element.onpointerup = () => {
      if (before !== null) this.commit();
      before = null;
    };
    // The browser took the touch over to scroll the page, so it was not meant to move λ.
    element.onpointercancel = () => {
      if (before !== null) this.moveTo(before);
      before = null;
    };
  }

  update(data, theme, setStateValue) {
    Object.assign(this, { theme, setStateValue });
  }

  moveTo(step) {
    if (step === this.step) return;
    this.step = step;
    this.show();
  }

  commit(delay = 0) {
    const { step } = this;
    clearTimeout(this.timer);
    const send = () => this.root.isConnected && this.setStateValue("step", step);
    this.timer = setTimeout(send, delay);
  }

  draw() {
    // The answer to a commit may arrive during the next drag, and must not stall it.
    const look = JSON.stringify([this.root.clientWidth, this.theme]);
    if (look === this.look) return;
    this.look = look;
    this.charts.draw(this.theme);
    this.fit.draw(this.theme);
    this.reserveLead();
    this.show();
  }

  /** Make room for the longest sentence, so that the charts do not jump under the hand. */
  reserveLead() {
    const { model, lead } = this;
    const sentences = model.lambdas.map((_, step) =>
      leadSentence(model, step, model.selected(step)),
    );
    const blocks = sentences.map((sentence) => html("span", { style: "display: block" }, sentence));
    lead.style.minHeight = "";
    lead.replaceChildren(...blocks);
    lead.style.minHeight = `${Math.max(...blocks.map((block) => block.offsetHeight))}px`;
  }

  show() {
    const { model, step } = this;
    const selected = model.selected(step);
    const point = (variable) => this.charts.show(step, selected, variable);
    point(null);
    this.fit.show(step);
    const colour = (variable) => model.colour(variable, this.theme);
    const total = model.selects ? selected.length : model.p;
    showSelection(this.root.querySelector(".selection ul"), step, selected, total, colour, point);
    this.lead.replaceChildren(...leadSentence(model, step, selected));
    this.slider.value = step;
    this.slider.ariaValueText = `λ = ${number(model.lambdas[step])}, ${total} selected`;
    for (const jump of this.jumps) jump.button.ariaPressed = String(jump.step === step);
  }
}

export default mount(LassoPath);
