// The calls of entry_points.h as methods, with failures as exceptions.
import createModule from "./flue.js";

/** @import { Module } from "./flue.js" */
/** @import { SceneFacts, Slider } from "./types.js" */

const RGBA_BYTES = 4;

/** A call that the engine refused. Unlike after any other error, it can still be used. */
export class Refusal extends Error {}

export class Engine {
  #module;

  /** @param {Module} module */
  constructor(module) {
    this.#module = module;
  }

  /** The module is fetched as plain bytes, so its server need not know the type of .wasm. */
  static async load() {
    const response = await fetch(new URL("flue.wasm", import.meta.url));
    if (!response.ok) {
      throw new Error(`the server answered ${response.status} for flue.wasm`);
    }
    const wasmBinary = await response.arrayBuffer();
    return new Engine(await createModule({ wasmBinary, printErr: (line) => console.info(line) }));
  }

  /**
   * @template {"number" | "boolean" | "string"} Result
   * @param {Result} result
   * @param {string} name
   * @param {(number | boolean | string)[]} values
   */
  #call(result, name, ...values) {
    const types = values.map((value) => typeof value);
    return this.#module.ccall(`web_${name}`, result, types, values);
  }

  /**
   * @template Value
   * @param {Value} result false, or a null pointer, if the call failed
   */
  #check(result) {
    if (!result) {
      throw new Refusal(this.#call("string", "problem"));
    }
    return result;
  }

  /**
   * @param {string} name of a built-in scene
   * @param {string[]} overrides arguments of --set
   * @returns {SceneFacts}
   */
  open(name, overrides) {
    this.#check(this.#call("boolean", "open", name, overrides.join("\n")));
    return {
      cells: [0, 1, 2].map((axis) => this.#call("number", "cells", axis)).filter(Boolean),
      hasWaves: this.#call("boolean", "has_waves"),
      frameSeconds: this.#call("number", "frame_seconds"),
      aspect: this.#call("number", "aspect"),
    };
  }

  step() {
    this.#check(this.#call("boolean", "step"));
  }

  stateHash() {
    return this.#call("string", "state_hash");
  }

  /**
   * Returns a view of the engine's memory, which lasts only until the next call.
   * @param {number} width
   * @param {number} height
   * @param {boolean} isFinal
   */
  draw(width, height, isFinal) {
    const start = this.#check(this.#call("number", "draw", width, height, isFinal));
    return this.#module.HEAPU8.subarray(start, start + RGBA_BYTES * width * height);
  }

  /**
   * @typedef {{x: number, y: number}} Vector
   * @param {string} tool
   * @param {number} radius
   * @param {Vector} from
   * @param {Vector} to
   * @param {Vector} velocity
   */
  paint(tool, radius, from, to, velocity) {
    const numbers = [from, to, velocity].flatMap(({ x, y }) => [x, y]);
    this.#check(this.#call("boolean", "paint", tool, radius, ...numbers));
  }

  /**
   * @param {string} key
   * @param {number} value
   */
  set(key, value) {
    this.#check(this.#call("boolean", "set", key, String(value)));
  }

  /**
   * @param {string} key
   * @returns {Slider}
   */
  slider(key) {
    const lines = this.#check(this.#call("string", "slider", key));
    const [value, low, high, unit, help] = lines.split("\n");
    return { value: Number(value), low: Number(low), high: Number(high), unit, help };
  }
}
