// Runs the scene, and posts a picture of each frame. It keeps time by the clock and not by the
// display, so the scene never runs faster than real time. If it is too slow, it runs in slow motion.
import { Engine, Refusal } from "./engine.js";
import { Finger } from "./finger.js";
import { PictureSize, sidesOf } from "./picture_size.js";

/** @import { Reply, Request, SceneFacts } from "./types.js" */

// The worker waits while the page has this many pictures that it has not shown.
const MAX_PICTURES_OUT = 4;

// Lateness of up to this many frames is made up, and any more is dropped.
const MAX_FRAMES_OWED = 2;

// A paused scene that has been left alone for this long is drawn again at the best quality.
const SETTLE_MS = 250;

/** @type {Engine} */
let engine;
/** @type {SceneFacts | undefined} */
let scene;
let serial = 0;
let frame = 0;
let isRunning = true;
let isStale = false; // the scene has changed since its last picture
let dueAt = 0; // ms, when the next frame is
let size = new PictureSize();
/** @type {Map<number, Finger>} */
const fingers = new Map();
/** @type {Finger[]} */
const releasedFingers = [];
/** @type {ArrayBuffer[]} */
const spareBuffers = [];
let picturesOut = 0;

/**
 * @param {Reply} reply
 * @param {Transferable[]} transfer
 */
function post(reply, transfer = []) {
  self.postMessage(reply, { transfer });
}

/**
 * Any error ends the scene.
 * @param {() => void} action
 */
function guarded(action) {
  try {
    action();
  } catch (error) {
    scene = undefined;
    post({ serial, type: "failed", text: error instanceof Error ? error.message : String(error) });
  }
}

/**
 * A stroke or a value that the engine refuses is only worth a notice.
 * @param {() => void} change
 */
function tryChange(change) {
  try {
    change();
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    post({ serial, type: "notice", text: error.message });
  }
}

/**
 * @param {[number, number]} sides
 * @param {boolean} isFinal
 * @param {number} stepMs
 * @returns {number} the time that drawing took, in ms
 */
function postPicture([width, height], isFinal, stepMs) {
  const start = performance.now();
  const drawn = engine.draw(width, height, isFinal);
  const spare = spareBuffers.pop();
  const pixels = spare?.byteLength === drawn.length ? spare : new ArrayBuffer(drawn.length);
  new Uint8Array(pixels).set(drawn);
  const drawMs = performance.now() - start;
  picturesOut++;
  isStale = false;
  const picture = { pixels, width, height, isFinal, frame, stepMs, drawMs };
  post({ serial, type: "picture", picture }, [pixels]);
  return drawMs;
}

function applyFingers() {
  for (const finger of [...releasedFingers.splice(0), ...fingers.values()]) {
    tryChange(() => finger.apply(engine));
  }
}

/** @param {SceneFacts} facts */
function runFrame({ frameSeconds, aspect }) {
  const frameMs = 1000 * frameSeconds;
  const start = performance.now();
  applyFingers();
  engine.step();
  frame++;
  const stepMs = performance.now() - start;
  size.learn(stepMs, postPicture(sidesOf(size.live, aspect), false, stepMs), frameMs);
  dueAt = Math.max(dueAt, start - MAX_FRAMES_OWED * frameMs) + frameMs;
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

// A timer waits for 4 ms at least, so work that is due is started by a message to the worker itself.
const wakeUp = new MessageChannel();
let isWaking = false;
wakeUp.port1.onmessage = () => {
  isWaking = false;
  guarded(work);
};

function wake() {
  if (!isWaking) {
    isWaking = true;
    wakeUp.port2.postMessage(null);
  }
}

/** Does what is due, and arranges to be called for what comes next. Any request calls it too. */
function work() {
  if (!scene || picturesOut >= MAX_PICTURES_OUT) {
    return;
  }
  const { aspect } = scene;
  if (isRunning) {
    clearTimeout(timer);
    const wait = dueAt - performance.now();
    if (wait > 0) {
      timer = setTimeout(wake, Math.ceil(wait));
    } else {
      runFrame(scene);
      wake();
    }
  } else if (isStale) {
    clearTimeout(timer);
    applyFingers();
    postPicture(sidesOf(size.live, aspect), false, 0);
    const drawFinal = () => scene && postPicture(sidesOf(size.final, scene.aspect), true, 0);
    timer = setTimeout(() => guarded(drawFinal), SETTLE_MS);
  }
}

/** @param {Extract<Request, {type: "open"}>} request */
function openScene(request) {
  serial = request.serial;
  fingers.clear();
  releasedFingers.length = 0;
  size = Object.assign(new PictureSize(), { shownSide: size.shownSide });
  scene = engine.open(request.name, request.overrides);
  frame = 0;
  dueAt = performance.now();
  const sliders = request.sliderKeys.map((key) => engine.slider(key));
  post({ serial, type: "opened", facts: scene, sliders });
}

/** @param {number} id */
function release(id) {
  const finger = fingers.get(id);
  if (finger) {
    finger.isReleased = true;
    releasedFingers.push(finger);
    fingers.delete(id);
  }
}

/** @param {Request} request */
function handle(request) {
  isStale ||= request.type !== "recycle";
  switch (request.type) {
    case "open":
      return openScene(request);
    case "run":
      isRunning = request.isRunning;
      dueAt = performance.now();
      return;
    case "resize":
      size.shownSide = request.longerSide;
      return;
    case "set":
      return tryChange(() => scene && engine.set(request.key, request.value));
    case "press":
      fingers.set(request.id, new Finger(request.tool, request.radius, request.point));
      return;
    case "move":
      return fingers.get(request.id)?.move(request.points);
    case "release":
      return release(request.id);
    case "recycle":
      picturesOut--;
      spareBuffers.push(request.pixels);
      return;
  }
}

const loading = Engine.load().then((loaded) => (engine = loaded));

self.onmessage = async (/** @type {MessageEvent<Request>} */ { data }) => {
  try {
    await loading;
  } catch (error) {
    if (data.type === "open") {
      const text = `the engine could not be loaded (${error})`;
      post({ serial: data.serial, type: "failed", text });
    }
    return;
  }
  guarded(() => handle(data));
  wake();
};
