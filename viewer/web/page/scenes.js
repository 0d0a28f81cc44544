// The scenes that the page offers. Each is a built-in one, with the changes that it needs to run on
// one thread and to look well when it is painted in. The page opens on the first.

/**
 * @typedef {object} PageScene
 * @property {string} name of the built-in scene
 * @property {string} title
 * @property {string} about
 * @property {string} swatch the colours of its button, from the top
 * @property {import("./types.js").Tool} tool that it begins with
 * @property {string[]} overrides arguments of --set
 * @property {Record<string, string>} sliders their titles, by SECTION.KEY
 */

// Water that falls fast across a fine grid costs many substeps, each with a hard pressure solve. In
// scenes of air it falls gently instead, and has no tiled wall behind it.
const GENTLE_WATER = [
  "liquids.gravity=3",
  "time.max_substeps=2",
  "solver.tolerance=0.01",
  "render.tiles=0",
];

const FIRE_SLIDERS = {
  "fluid.confinement": "Swirl",
  "fluid.cooling": "Cooling",
  "combustion.soot": "Soot",
};

const WATER_SLIDERS = {
  "liquids.gravity": "Gravity",
  "render.foam": "Foam",
  "render.exposure": "Exposure",
};

/** @type {PageScene[]} */
export const SCENES = [
  {
    name: "campfire",
    title: "Campfire",
    about: "A wood fire that throws sparks.",
    swatch: "#d9390f, #ffd27a",
    tool: "fire",
    overrides: [
      "grid.cells=256 256",
      "time.run_up=0.25",
      ...GENTLE_WATER,
      // Painted smoke shows only if it is pale, so the fire makes less of its own.
      "combustion.soot=0.07",
      "render.smoke_color=0.55",
      "render.light_color=0.6 0.72 1",
      "render.firelight=1.2",
      "render.solid_color=0.06 0.032 0.018",
    ],
    sliders: FIRE_SLIDERS,
  },
  {
    name: "sandbox",
    title: "Empty room",
    about: "An empty room for painting, in which smoke and fire rise and fade.",
    swatch: "#c9ccd8, #3a3d4d",
    tool: "fire",
    overrides: ["grid.cells=192 192", ...GENTLE_WATER],
    sliders: FIRE_SLIDERS,
  },
  {
    name: "flamethrower",
    title: "Flamethrower",
    about: "A jet of burning fuel that sweeps up and down.",
    swatch: "#fff0b8, #e8500f",
    tool: "water",
    overrides: ["grid.cells=256 128", ...GENTLE_WATER],
    sliders: FIRE_SLIDERS,
  },
  {
    name: "douse",
    title: "Fire and water",
    about: "A tap floods a hearth, and puts its fire out.",
    swatch: "#ff9a3c, #2f8fe0",
    tool: "fire",
    overrides: ["solver.tolerance=0.01"],
    sliders: {
      "liquids.gravity": "Gravity",
      "fluid.confinement": "Swirl",
      "fluid.cooling": "Cooling",
    },
  },
  {
    name: "ink",
    title: "Ink",
    about: "Three inks sink through water.",
    swatch: "#f0457c, #ffc247, #2aa5e8",
    tool: "smoke",
    overrides: [
      "grid.cells=256 192",
      ...GENTLE_WATER,
      "render.background=0.004",
      "render.background_top=0.004 0.006 0.014",
    ],
    sliders: {
      "fluid.confinement": "Swirl",
      "fluid.density_buoyancy": "Buoyancy",
      "fluid.density_decay": "Fading",
    },
  },
  {
    name: "dam",
    title: "Dam break",
    about: "A column of water collapses, and leaps over a block.",
    swatch: "#d5f0ff, #1f76c9",
    tool: "water",
    overrides: ["grid.cells=160 90"],
    sliders: WATER_SLIDERS,
  },
  {
    name: "oil_and_water",
    title: "Oil and water",
    about: "Oil, water and syrup start upside down, and sort themselves by density.",
    swatch: "#f2b234, #2f8fe0, #c92a3c",
    tool: "water",
    overrides: ["grid.cells=96 72"],
    sliders: WATER_SLIDERS,
  },
  {
    name: "pond",
    title: "Pond",
    about: "Rain on a pond, with a stony shore and rocks.",
    swatch: "#8fd6c2, #1d6a70",
    tool: "water",
    overrides: ["grid.cells=256 192"],
    sliders: { "render.exposure": "Exposure" },
  },
  {
    name: "campfire3d",
    title: "Fire in 3D",
    about: "The campfire in three dimensions.",
    swatch: "#7a2a8c, #ff9a3c",
    tool: "orbit",
    overrides: [
      "grid.cells=32 48 32",
      ...GENTLE_WATER,
      "render.ambient=0.05 0.07 0.12",
      // Thin sheets of flame are grainy on so coarse a grid.
      "render.sheets=12",
      "render.reaction=0.5",
      // Fuel that is painted in a pause is not burning yet, and would not show.
      "render.fuel_opacity=0.8",
      "render.fuel_color=1 0.25 0.04",
    ],
    sliders: FIRE_SLIDERS,
  },
  {
    name: "dam3d",
    title: "Water in 3D",
    about: "A dam breaks in a glass tank, and its wave wraps round a pillar.",
    swatch: "#9fe3ff, #3d3fb0",
    tool: "orbit",
    overrides: ["grid.cells=40 22 22"],
    sliders: WATER_SLIDERS,
  },
];
