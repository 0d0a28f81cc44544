// Chooses the size of the picture: the largest that can be drawn in the time that a step leaves of
// its frame. The browser scales it to the screen.

// Of the longer side, in pixels. The first is the least that is worth looking at.
const SIZES = [256, 320, 384, 448, 512, 640, 768, 1024];
const FIRST_SIZE = 512;

// The parts of a frame above which the size falls, and below which it would have to be to rise.
const FULL = 0.92;
const ROOMY = 0.8;

// Drawing may always take this fraction of the step's time. If the step alone is too slow, a smaller
// picture would lose much and gain little.
const SHARE_OF_STEP = 0.5;

const FRAMES_PER_CHOICE = 15;

/** @param {number[]} values */
function median(values) {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

/**
 * @param {number} longerSide
 * @param {number} aspect
 * @returns {[number, number]} the width and the height
 */
export function sidesOf(longerSide, aspect) {
  const height = longerSide / Math.max(aspect, 1);
  return [Math.round(height * aspect), Math.round(height)];
}

export class PictureSize {
  /** The longer side of the picture on the screen, in the screen's own pixels. */
  shownSide = FIRST_SIZE;
  #index = SIZES.indexOf(FIRST_SIZE);
  /** @type {{stepMs: number, drawMs: number}[]} */
  #times = [];

  /** The longer side while the scene runs. */
  get live() {
    return SIZES[this.#index];
  }

  /** And once it is paused, when time does not matter. */
  get final() {
    return SIZES.find((size) => size >= this.shownSide) ?? Math.max(...SIZES);
  }

  /**
   * @param {number} stepMs
   * @param {number} drawMs
   * @param {number} frameMs
   */
  learn(stepMs, drawMs, frameMs) {
    this.#times.push({ stepMs, drawMs });
    if (this.#times.length < FRAMES_PER_CHOICE) {
      return;
    }
    const times = this.#times.splice(0);
    const step = median(times.map((time) => time.stepMs));
    const draw = median(times.map((time) => time.drawMs));
    /** @param {number} part of the frame */
    const allowed = (part) => part * Math.max(frameMs, (1 + SHARE_OF_STEP) * step) - step;
    if (draw > allowed(FULL) || this.live > this.final) {
      this.#index = Math.max(this.#index - 1, 0);
    } else if (this.live < this.final) {
      const growth = (SIZES[this.#index + 1] / this.live) ** 2;
      this.#index += growth * draw < allowed(ROOMY) ? 1 : 0;
    }
  }
}
