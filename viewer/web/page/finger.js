// One finger or mouse on the picture, in the worker. Its movements are gathered, and painted before
// each frame as strokes that join end to end, so there are no gaps at any speed.

/** @import { Engine } from "./engine.js" */
/** @import { Point, Tool } from "./types.js" */

// The time between points is held to this range to find the velocity. A shorter one is mostly
// rounding error, and a longer one means that the pointer was at rest for most of it.
const MIN_MOTION_MS = 4;
const MAX_MOTION_MS = 50;

// Of the picture. A mouse may give a thousand points a second, and each stroke costs time.
const MIN_STROKE_LENGTH = 0.02;

// A pour rebuilds the liquid's surface, so its strokes are longer.
const MIN_POUR_LENGTH = 0.15;

const ORBIT_DEGREES_PER_PICTURE = 200;
const MAX_ELEVATION = 89;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

export class Finger {
  isReleased = false;
  #tool;
  #radius;
  #last;
  #velocity = { x: 0, y: 0 };
  /** @type {Point[]} */
  #waiting = [];
  #hasBegun = false;

  /**
   * @param {Tool} tool
   * @param {number} radius as a fraction of the grid's height
   * @param {Point} point
   */
  constructor(tool, radius, point) {
    this.#tool = tool;
    this.#radius = radius;
    this.#last = point;
  }

  /** @param {Point[]} points */
  move(points) {
    this.#waiting.push(...points);
  }

  /**
   * Does what the finger has done since the last call. One that is held still keeps flowing.
   * @param {Engine} engine
   */
  apply(engine) {
    const points = this.#waiting.splice(0);
    if (this.#tool === "orbit") {
      this.#orbitTo(engine, points.at(-1) ?? this.#last);
      return;
    }
    if (!this.#hasBegun || (points.length === 0 && !this.isReleased)) {
      this.#hasBegun = true;
      this.#paintTo(engine, this.#last);
    }
    const shortest = this.#tool === "water" ? MIN_POUR_LENGTH : MIN_STROKE_LENGTH;
    for (const point of points) {
      const length = Math.hypot(point.x - this.#last.x, point.y - this.#last.y);
      if (length >= shortest || point === points.at(-1)) {
        this.#paintTo(engine, point);
      }
    }
  }

  /**
   * The velocity is smoothed, by moving it halfway to that of each stroke.
   * @param {Engine} engine
   * @param {Point} point
   */
  #paintTo(engine, point) {
    const from = this.#last;
    const seconds = clamp(point.time - from.time, MIN_MOTION_MS, MAX_MOTION_MS) / 1000;
    this.#velocity = {
      x: (this.#velocity.x + (point.x - from.x) / seconds) / 2,
      y: (this.#velocity.y + (point.y - from.y) / seconds) / 2,
    };
    this.#last = point;
    engine.paint(this.#tool, this.#radius, from, point, this.#velocity);
  }

  /**
   * @param {Engine} engine
   * @param {Point} point
   */
  #orbitTo(engine, point) {
    const right = ORBIT_DEGREES_PER_PICTURE * (point.x - this.#last.x);
    const down = ORBIT_DEGREES_PER_PICTURE * (point.y - this.#last.y);
    this.#last = point;
    engine.set("camera.azimuth", (engine.slider("camera.azimuth").value - right) % 360);
    const elevation = engine.slider("camera.elevation").value + down;
    engine.set("camera.elevation", clamp(elevation, -MAX_ELEVATION, MAX_ELEVATION));
  }
}
