// Turns the mouse, fingers and the keyboard on the picture into requests for the worker.

/** @import { Point, Request, Tool } from "./types.js" */

const KEYBOARD_ID = -2; // no pointer has it
const KEY_STEP = 0.025; // of the picture
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @typedef {object} Brush
 * @property {() => Tool} tool
 * @property {() => number} radius as a fraction of the grid's height
 * @property {() => boolean} canOrbit
 */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} ring outlines the brush
 * @param {Brush} brush
 * @param {(request: Request) => void} send
 */
export function listenToPointers(canvas, ring, brush, send) {
  /** @type {Set<number>} */
  const pressed = new Set();
  let keyboardPoint = { x: 0.5, y: 0.5, time: 0 };

  /** @param {PointerEvent} event */
  function pointOf(event) {
    const box = canvas.getBoundingClientRect();
    const x = (event.clientX - box.left) / box.width;
    const y = (event.clientY - box.top) / box.height;
    return { x, y, time: event.timeStamp };
  }

  /** @param {Point} point */
  function showRing({ x, y }) {
    ring.hidden = brush.tool() === "orbit";
    ring.style.left = `${100 * x}%`;
    ring.style.top = `${100 * y}%`;
    ring.style.height = `${200 * brush.radius()}%`;
  }

  /**
   * @param {number} id
   * @param {Tool} tool
   * @param {Point} point
   */
  function press(id, tool, point) {
    pressed.add(id);
    send({ type: "press", id, tool, radius: brush.radius(), point });
  }

  /** @param {number} id */
  function release(id) {
    if (pressed.delete(id)) {
      send({ type: "release", id });
    }
  }

  canvas.addEventListener("pointerdown", (event) => {
    const isMainButton = event.button === 0;
    if (isMainButton || brush.canOrbit()) {
      canvas.setPointerCapture(event.pointerId);
      press(event.pointerId, isMainButton ? brush.tool() : "orbit", pointOf(event));
    }
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch") {
      showRing(pointOf(event));
    }
    if (pressed.has(event.pointerId)) {
      const merged = event.getCoalescedEvents?.() ?? []; // a page on plain HTTP may lack this
      const points = (merged.length > 0 ? merged : [event]).map(pointOf);
      send({ type: "move", id: event.pointerId, points });
    }
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "lostpointercapture"])) {
    canvas.addEventListener(type, (event) => release(event.pointerId));
  }
  canvas.addEventListener("pointerleave", () => (ring.hidden = true));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  canvas.addEventListener("keydown", (event) => {
    const [right, down] = ARROWS[event.key] ?? [0, 0];
    if (!right && !down && event.key !== "Enter") {
      return;
    }
    event.preventDefault();
    keyboardPoint = {
      x: Math.min(Math.max(keyboardPoint.x + KEY_STEP * right, 0), 1),
      y: Math.min(Math.max(keyboardPoint.y + KEY_STEP * down, 0), 1),
      time: event.timeStamp,
    };
    showRing(keyboardPoint);
    if (pressed.has(KEYBOARD_ID)) {
      send({ type: "move", id: KEYBOARD_ID, points: [keyboardPoint] });
    } else if (event.key === "Enter") {
      press(KEYBOARD_ID, brush.tool(), keyboardPoint);
    }
  });
  canvas.addEventListener("keyup", (event) => event.key === "Enter" && release(KEYBOARD_ID));
  canvas.addEventListener("blur", () => {
    ring.hidden = true;
    release(KEYBOARD_ID);
  });
}
