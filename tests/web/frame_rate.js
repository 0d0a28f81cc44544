// Measures a scene of the page in headless Chromium: the frames a second that the page shows, and the
// time that the worker takes to step and to draw. Usage: tests/web/run speed [SCENE]
import { launch, runFrames, visit } from "./browser.js";

const WARM_UP_FRAMES = 180; // the browser optimises the code, and the picture finds its size
const FRAMES = 600;

const browser = await launch();
try {
  const page = await visit(browser, { path: `#${process.argv[2] ?? ""}` });
  await runFrames(page, WARM_UP_FRAMES + FRAMES);
  const pictures = await page.evaluate((count) => window.pictures.slice(-count), FRAMES);
  const mean = (key) => pictures.reduce((sum, picture) => sum + picture[key], 0) / FRAMES;
  const [stepMs, drawMs] = [mean("stepMs"), mean("drawMs")];
  const share = (ms) => `${ms.toFixed(2)} ms (${Math.round((100 * ms) / (stepMs + drawMs))}%)`;
  const seconds = (pictures.at(-1).time - pictures[0].time) / 1000;
  const sizes = new Set(pictures.map(({ width, height }) => `${width} by ${height}`));
  console.log(`${await page.textContent("#about")} Chromium ${browser.version()}, ${FRAMES} frames.`);
  console.log(`frames a second  ${((FRAMES - 1) / seconds).toFixed(1)}`);
  console.log(`the page says    ${(await page.textContent("#rate")).replace("\n", ", ")}`);
  console.log(`step             ${share(stepMs)}`);
  console.log(`drawing          ${share(drawMs)}, at ${[...sizes].join(", ")}`);
  console.log(`if not held back ${(1000 / (stepMs + drawMs)).toFixed(1)} frames a second`);
} finally {
  await browser.close();
}
