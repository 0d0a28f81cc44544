// What the page and its worker say to each other.

export type Tool = "smoke" | "fire" | "water" | "orbit";

/** A place in the picture, in fractions from its top left, and when a pointer was there, in ms. */
export type Point = { x: number; y: number; time: number };

export type Slider = { value: number; low: number; high: number; unit: string; help: string };

export type SceneFacts = {
  cells: number[];
  hasWaves: boolean;
  frameSeconds: number;
  aspect: number;
};

export type Picture = {
  pixels: ArrayBuffer;
  width: number;
  height: number;
  /** It is of a paused scene, at the best quality. */
  isFinal: boolean;
  /** The frames that have been simulated since the scene was opened. */
  frame: number;
  stepMs: number;
  drawMs: number;
};

export type Request =
  | { type: "open"; serial: number; name: string; overrides: string[]; sliderKeys: string[] }
  | { type: "run"; isRunning: boolean }
  | { type: "resize"; longerSide: number }
  | { type: "set"; key: string; value: number }
  | { type: "press"; id: number; tool: Tool; radius: number; point: Point }
  | { type: "move"; id: number; points: Point[] }
  | { type: "release"; id: number }
  | { type: "recycle"; pixels: ArrayBuffer };

/** Each has the serial number of the request that opened its scene. */
export type Reply = { serial: number } & (
  | { type: "opened"; facts: SceneFacts; sliders: Slider[] }
  | { type: "picture"; picture: Picture }
  | { type: "notice"; text: string }
  | { type: "failed"; text: string }
);
