// Joins the controls, the picture and the worker. The address after its # names the scene.
import * as controls from "./controls.js";
import { listenToPointers } from "./pointers.js";
import { SCENES } from "./scenes.js";
import { Screen } from "./screen.js";

/** @import { PageScene } from "./scenes.js" */
/** @import { Reply, Request, SceneFacts, Slider, Tool } from "./types.js" */

/** @type {Slider} */
const BRUSH = {
  value: 4,
  low: 1,
  high: 12,
  unit: "%",
  help: "the radius of the brush, as a part of the grid's height",
};

/** @type {Record<string, Tool | undefined>} */
const TOOL_KEYS = { 1: "smoke", 2: "fire", 3: "water", 4: "orbit" };

// A brush must cover a few cells, or it paints next to nothing on a coarse grid.
const MIN_BRUSH_CELLS = 2;

const NOTICE_MS = 5000;

const { find } = controls;
const canvas = find("#picture", HTMLCanvasElement);
const hint = find("#hint", HTMLElement);
const failure = find("#failure", HTMLElement);
const pauseButton = find("#pause", HTMLButtonElement);
const classes = document.body.classList;

/** @type {Worker | undefined} */
let worker;
/** @type {PageScene} */
let scene;
/** @type {SceneFacts | undefined} undefined while the scene opens, and if it has failed */
let facts;
let serial = 0;
let hasChosenTool = false; // since this scene was chosen
let isPaused = false;
let hasPainted = false;
let brushPercent = BRUSH.value;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let hintTimer;

const screen = new Screen(canvas, find("#rate", HTMLElement), recycle);

/** @param {Request} request */
function send(request) {
  worker?.postMessage(request);
}

/** @param {{pixels: ArrayBuffer}} picture */
function recycle({ pixels }) {
  worker?.postMessage({ type: "recycle", pixels }, [pixels]);
}

/**
 * @param {string} text
 * @param {number} [milliseconds] after which it goes
 */
function showHint(text, milliseconds) {
  clearTimeout(hintTimer);
  hint.textContent = text;
  hintTimer = milliseconds ? setTimeout(() => showHint(""), milliseconds) : undefined;
}

function updateRunning() {
  const isRunning = !isPaused && !document.hidden;
  send({ type: "run", isRunning });
  screen.restartCount(isRunning && facts ? facts.frameSeconds : 0, isPaused ? "Paused" : "");
  classes.toggle("paused", isPaused);
  pauseButton.setAttribute("aria-label", isPaused ? "Play" : "Pause");
  pauseButton.title = isPaused ? "Play (P)" : "Pause (P)";
}

function togglePause() {
  isPaused = !isPaused;
  updateRunning();
}

function sendSize() {
  const longerSide = Math.max(canvas.clientWidth, canvas.clientHeight) * devicePixelRatio;
  send({ type: "resize", longerSide });
}

/**
 * The worker may be past saving, so the next scene gets a new one.
 * @param {string} reason
 */
function fail(reason) {
  worker?.terminate();
  worker = undefined;
  facts = undefined;
  screen.dropWaiting();
  updateRunning();
  showHint("");
  failure.textContent = `${scene.title} has stopped: ${reason}. Reset it, or choose another scene.`;
  failure.hidden = false;
}

/**
 * @param {SceneFacts} opened
 * @param {Slider[]} sliders
 */
function showScene(opened, sliders) {
  facts = opened;
  find("#frame", HTMLElement).style.setProperty("--aspect", String(facts.aspect));
  find("#about", HTMLElement).textContent = `${scene.about} ${facts.cells.join(" × ")} cells.`;
  controls.enableTools(facts);
  if (!hasChosenTool || find("#tools :checked", HTMLInputElement).disabled) {
    controls.chooseTool(scene.tool);
  }
  controls.showSliders([
    controls.makeSlider("Brush", { ...BRUSH, value: brushPercent }, (value) => {
      brushPercent = value;
    }),
    ...Object.entries(scene.sliders).map(([key, title], index) =>
      controls.makeSlider(title, sliders[index], (value) => send({ type: "set", key, value })),
    ),
  ]);
  classes.remove("loading");
  showHint(hasPainted ? "" : "Drag on the picture to paint");
  updateRunning();
}

/** @param {MessageEvent<Reply>} event */
function receive({ data }) {
  if (data.serial !== serial) {
    if (data.type === "picture") {
      recycle(data.picture);
    }
    return;
  }
  switch (data.type) {
    case "opened":
      return showScene(data.facts, data.sliders);
    case "picture":
      return screen.add(data.picture);
    case "notice":
      return showHint(data.text, NOTICE_MS);
    case "failed":
      return fail(data.text);
  }
}

/** @param {PageScene} chosen */
function openScene(chosen) {
  if (!worker) {
    worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = receive;
    worker.onerror = (event) => fail(event.message || "its worker could not be loaded");
    sendSize();
  }
  hasChosenTool &&= chosen === scene;
  scene = chosen;
  facts = undefined;
  failure.hidden = true;
  classes.add("loading");
  showHint("Loading…");
  controls.markScene(scene);
  screen.dropWaiting();
  updateRunning();
  const { name, overrides, sliders } = scene;
  send({ type: "open", serial: ++serial, name, overrides, sliderKeys: Object.keys(sliders) });
}

function openLinkedScene() {
  openScene(SCENES.find(({ name }) => `#${name}` === location.hash) ?? SCENES[0]);
}

/** @param {KeyboardEvent} event */
function handleShortcut({ key, ctrlKey, metaKey, altKey, repeat }) {
  const tool = TOOL_KEYS[key];
  if (ctrlKey || metaKey || altKey || repeat) {
    return;
  } else if (tool) {
    controls.chooseTool(tool);
  } else if (key.toLowerCase() === "p") {
    togglePause();
  } else if (key.toLowerCase() === "r") {
    openScene(scene);
  }
}

const brush = {
  tool: controls.chosenTool,
  radius: () => Math.max(brushPercent / 100, facts ? MIN_BRUSH_CELLS / facts.cells[1] : 0),
  canOrbit: () => facts?.cells.length === 3,
};
listenToPointers(canvas, find("#ring", HTMLElement), brush, (request) => {
  if (facts) {
    send(request);
    if (!hasPainted) {
      hasPainted = true;
      showHint("");
    }
  }
});
controls.listScenes(SCENES, (chosen) => {
  history.replaceState(null, "", `#${chosen.name}`);
  isPaused = false;
  openScene(chosen);
});
find("#tools", HTMLElement).addEventListener("click", () => {
  hasChosenTool = true;
  classes.toggle("orbiting", brush.tool() === "orbit");
});
find("#reset", HTMLElement).onclick = () => openScene(scene);
pauseButton.onclick = togglePause;
document.addEventListener("keydown", handleShortcut);
document.addEventListener("visibilitychange", updateRunning);
window.addEventListener("hashchange", openLinkedScene);
new ResizeObserver(sendSize).observe(canvas);
openLinkedScene();
