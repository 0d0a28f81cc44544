// Puts the worker's pictures on the canvas, one for each refresh of the display, and counts them.

/** @import { Picture } from "./types.js" */

// The worker's clock is not the display's, so two pictures may come between refreshes and none
// before the next. Keeping one in hand evens that out. Any more would only add delay.
const MAX_WAITING = 2;

const COUNTING_MS = 1000;

// Below this fraction of real time, the page says that it is slow.
const SLOW = 0.93;

export class Screen {
  #context;
  #rate;
  #recycle;
  /** @type {Picture[]} */
  #waiting = [];
  #isRequested = false;
  #frameSeconds = 0;
  /** @type {{time: number, frame: number, pictures: number} | undefined} */
  #count;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} rate shows the frames a second
   * @param {(picture: Picture) => void} recycle is given each picture that is done with
   */
  constructor(canvas, rate, recycle) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#rate = rate;
    this.#recycle = recycle;
  }

  /**
   * Starts counting afresh.
   * @param {number} frameSeconds of the scene, or 0 if it is not running
   * @param {string} text to show until there is a count
   */
  restartCount(frameSeconds, text) {
    this.#frameSeconds = frameSeconds;
    this.#count = undefined;
    this.#rate.textContent = text;
  }

  dropWaiting() {
    this.#waiting.splice(0).forEach(this.#recycle);
  }

  /** @param {Picture} picture */
  add(picture) {
    this.#waiting.push(picture);
    this.#requestRefresh();
  }

  #requestRefresh() {
    if (!this.#isRequested && this.#waiting.length > 0) {
      this.#isRequested = true;
      requestAnimationFrame((time) => this.#refresh(time));
    }
  }

  /** @param {number} time in ms */
  #refresh(time) {
    this.#isRequested = false;
    this.#waiting.splice(0, this.#waiting.length - MAX_WAITING).forEach(this.#recycle);
    const picture = this.#waiting.shift();
    if (!picture) {
      return;
    }
    const { canvas } = this.#context;
    const { pixels, width, height } = picture;
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    this.#context.putImageData(new ImageData(new Uint8ClampedArray(pixels), width, height), 0, 0);
    this.#countPicture(time, picture.frame);
    this.#recycle(picture);
    this.#requestRefresh();
  }

  /**
   * Only pictures that reached the canvas count as frames a second.
   * @param {number} time
   * @param {number} frame
   */
  #countPicture(time, frame) {
    if (this.#frameSeconds === 0) {
      return;
    }
    if (this.#count) {
      this.#count.pictures++;
      if (time - this.#count.time < COUNTING_MS) {
        return;
      }
      const seconds = (time - this.#count.time) / 1000;
      const speed = ((frame - this.#count.frame) * this.#frameSeconds) / seconds;
      const slowness = speed < SLOW ? `\n${Math.round(100 * speed)}% of real time` : "";
      this.#rate.textContent = `${Math.round(this.#count.pictures / seconds)} fps${slowness}`;
    }
    this.#count = { time, frame, pictures: 0 };
  }
}
