// The panel: the tools, the scene picker and the sliders.

/** @import { PageScene } from "./scenes.js" */
/** @import { SceneFacts, Slider, Tool } from "./types.js" */

// A slider has at least this many steps, each a power of ten, which keeps its numbers short.
const SLIDER_STEPS = 100;

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 */
export function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) {
    throw new Error(`the page has no ${selector}`);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {Tool} tool */
function toolButton(tool) {
  return find(`#tools [value=${tool}]`, HTMLInputElement);
}

export function chosenTool() {
  return /** @type {Tool} */ (find("#tools :checked", HTMLInputElement).value);
}

/** @param {Tool} tool is ignored if the scene has no use for it */
export function chooseTool(tool) {
  toolButton(tool).click();
}

/** @param {SceneFacts} facts */
export function enableTools({ hasWaves, cells }) {
  toolButton("smoke").disabled = hasWaves;
  toolButton("fire").disabled = hasWaves;
  toolButton("orbit").disabled = cells.length < 3;
  find("#tools .orbit", HTMLElement).hidden = cells.length < 3;
  find("#tool-note", HTMLElement).textContent = hasWaves
    ? "This is only a surface, with no air for smoke or fire."
    : "";
}

/**
 * @param {PageScene[]} scenes
 * @param {(scene: PageScene) => void} choose
 */
export function listScenes(scenes, choose) {
  for (const scene of scenes) {
    const onchange = () => choose(scene);
    const button = make("input", { type: "radio", name: "scene", value: scene.name, onchange });
    const label = make("label", { title: scene.about }, button, scene.title);
    label.style.setProperty("--swatch", scene.swatch);
    find("#scenes > div", HTMLElement).append(label);
  }
}

/** @param {PageScene} scene */
export function markScene(scene) {
  const button = find(`#scenes [value=${scene.name}]`, HTMLInputElement);
  button.checked = true;
  button.scrollIntoView({ block: "nearest", inline: "center" });
}

/**
 * @param {string} title
 * @param {Slider} slider
 * @param {(value: number) => void} change
 */
export function makeSlider(title, { value, low, high, unit, help }, change) {
  const step = 10 ** Math.floor(Math.log10((high - low) / SLIDER_STEPS));
  const input = make("input", {
    type: "range",
    min: String(low),
    max: String(high),
    step: step.toPrecision(1),
    value: String(value),
    title: help,
  });
  input.setAttribute("aria-label", title);
  const shown = make("span", { className: "value" });

  function showValue() {
    const number = input.valueAsNumber;
    shown.textContent = `${Number(number.toPrecision(3))} ${unit.replace(/^1\//, "/")}`.trim();
    input.setAttribute("aria-valuetext", shown.textContent);
    input.style.setProperty("--filled", `${(100 * (number - low)) / (high - low)}%`);
  }
  showValue();
  input.oninput = () => {
    showValue();
    change(input.valueAsNumber);
  };
  input.onfocus = input.onpointerenter = () => {
    find("#slider-help", HTMLElement).textContent = `${title}: ${help}.`;
  };
  return make("label", {}, make("span", {}, title), shown, input);
}

/** @param {HTMLElement[]} sliders */
export function showSliders(sliders) {
  find("#sliders > div", HTMLElement).replaceChildren(...sliders);
  find("#slider-help", HTMLElement).textContent = "";
}
