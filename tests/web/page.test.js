// The page in headless Chromium, used as a visitor would, and judged by the pixels on its canvas.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import * as web from "./browser.js";
import { browserHash, nativeHash, visitIdlePage } from "./hashes.js";

const { placeOf, runFrames, PHONE } = web;

// Parts of the picture, as fractions from its top left, that the campfire itself leaves dark.
const LEFT = [0.1, 0.35, 0.14, 0.55];
const RIGHT = [0.86, 0.35, 0.9, 0.55];
const DOWN_THE_LEFT = [[0.12, 0.3], [0.12, 0.6]];
const DOWN_THE_RIGHT = [[0.88, 0.3], [0.88, 0.6]];
const FLAMES = [0.4, 0.7, 0.6, 0.85];
const EVERYTHING = [0, 0, 1, 1];

let browser;
before(async () => (browser = await web.launch()));
after(() => browser.close());

/** A test on a fresh page, whose console must stay free of errors. */
function pageTest(name, options, body) {
  test(name, async () => {
    const page = await web.visit(browser, options);
    try {
      await body(page);
      assert.deepEqual(page.errors, []);
    } finally {
      await page.close();
    }
  });
}

/** The mean red, green and blue of a part of the canvas, from 0 to 255. */
function colorOf(page, part) {
  return page.evaluate(([left, top, right, bottom]) => {
    const picture = document.querySelector("#picture");
    const copy = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    copy.drawImage(picture, 0, 0);
    const { width, height } = picture;
    const { data } = copy.getImageData(left * width, top * height, (right - left) * width, (bottom - top) * height);
    const sums = [0, 0, 0, 0];
    data.forEach((value, index) => (sums[index % 4] += value));
    const [red, green, blue] = sums.map((sum) => (4 * sum) / data.length);
    return { red, green, blue };
  }, part);
}

const isFire = ({ red, green, blue }) => red > 60 && red > green && red > 1.5 * blue;
const isSmoke = ({ red, blue }) => red > 45 && blue > 0.7 * red && blue < 1.3 * red;
const isWater = ({ red, blue }) => blue > 45 && blue > 1.3 * red;
const LOOKS_LIKE = { Smoke: isSmoke, Fire: isFire, Water: isWater };

async function assertLooks(page, part, looksRight, expected = true) {
  const color = await colorOf(page, part);
  assert.equal(looksRight(color), expected, `${looksRight.name}(${JSON.stringify(color)})`);
}

const choose = (page, name) => page.getByRole("radio", { name, exact: true }).check();
const press = (page, name) => page.getByRole("button", { name }).click();
const frameNumber = (page) => page.evaluate(() => window.pictures.at(-1).frame);

/** Does something that leaves the scene paused, and waits until its final picture is shown. The
 * worker answers any request with a quick picture and then, once it is idle, with a final one. */
async function drawnAfter(page, action) {
  await action();
  const count = await page.evaluate(() => {
    window.worker.postMessage({ type: "release", id: NaN });
    return window.pictures.length;
  });
  await page.waitForFunction((count) => {
    const since = window.pictures.slice(count);
    return since.some(({ isFinal }) => !isFinal) && since.at(-1).isFinal;
  }, count);
  await page.evaluate(() => new Promise((shown) => requestAnimationFrame(() => requestAnimationFrame(shown))));
}

/** The pointer jumps from each place to the next in one event, as a very fast one does. */
async function mouseDown(page, places) {
  for (const [index, place] of places.entries()) {
    const { x, y } = await placeOf(page, place);
    await page.mouse.move(x, y);
    if (index === 0) {
      await page.mouse.down();
    }
  }
}

/** Likewise for several fingers at once. Returns a function that lifts them. */
async function fingersDown(page, ...paths) {
  const input = await page.context().newCDPSession(page);
  for (const index of paths[0].keys()) {
    const touchPoints = await Promise.all(paths.map(async (path, id) => ({ id, ...(await placeOf(page, path[index])) })));
    await input.send("Input.dispatchTouchEvent", { type: index ? "touchMove" : "touchStart", touchPoints });
  }
  return () => input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

/** Runs a few frames from now, and pauses on a picture that has all that was done. */
async function pauseSoon(page, frames) {
  await runFrames(page, frames);
  await drawnAfter(page, () => page.keyboard.press("p"));
}

/** Runs in the page, so that a paused scene goes on by only a few frames, however slow the test is. */
function runBriefly(frames) {
  const last = window.pictures.at(-1).frame + frames;
  return new Promise((done) => {
    window.worker.addEventListener("message", function pause({ data }) {
      if (data.picture?.frame >= last) {
        window.worker.removeEventListener("message", pause);
        window.worker.postMessage({ type: "run", isRunning: false });
        done();
      }
    });
    window.worker.postMessage({ type: "run", isRunning: true });
  });
}

/** Strokes are made in a pause, so that how far they have moved does not depend on the machine. */
async function paintInPause(page, paint) {
  await pauseSoon(page, 1);
  await drawnAfter(page, paint);
  if (await page.getByRole("radio", { name: "Fire", exact: true }).isChecked()) {
    await drawnAfter(page, () => page.evaluate(runBriefly, 3)); // fuel is dim until it burns
  }
}

pageTest("it opens on a moving fire of 256 by 256 cells", {}, async (page) => {
  await runFrames(page, 10);
  assert.match(await page.textContent("#about"), /256 × 256 cells/);
  await assertLooks(page, FLAMES, isFire);
  const earlier = await colorOf(page, FLAMES);
  await runFrames(page, 10);
  assert.notDeepEqual(await colorOf(page, FLAMES), earlier);
  assert.equal(page.workers().length, 1);
});

for (const [tool, looksRight] of Object.entries(LOOKS_LIKE)) {
  pageTest(`one jump of the mouse paints an unbroken line of ${tool.toLowerCase()}`, {}, async (page) => {
    await choose(page, tool);
    await paintInPause(page, async () => {
      await assertLooks(page, LEFT, looksRight, false);
      await mouseDown(page, DOWN_THE_LEFT);
      await page.mouse.up();
    });
    for (const top of [0.35, 0.4, 0.45, 0.5]) {
      await assertLooks(page, [0.1, top, 0.14, top + 0.05], looksRight);
    }
    await assertLooks(page, RIGHT, looksRight, false);
  });

  pageTest(`two fingers paint ${tool.toLowerCase()}, and do not scroll or zoom`, { device: PHONE }, async (page) => {
    await choose(page, tool);
    await paintInPause(page, async () => {
      await assertLooks(page, LEFT, looksRight, false);
      await assertLooks(page, RIGHT, looksRight, false);
      const lift = await fingersDown(page, [[0.4, 0.1], ...DOWN_THE_LEFT], [[0.6, 0.1], ...DOWN_THE_RIGHT]);
      await lift();
    });
    await assertLooks(page, LEFT, looksRight);
    await assertLooks(page, RIGHT, looksRight);
    assert.deepEqual(await page.evaluate(() => [scrollX, scrollY, visualViewport.scale]), [0, 0, 1]);
  });
}

pageTest("a held mouse keeps a running fire alight, until it lets go", {}, async (page) => {
  const above = [0.1, 0.5, 0.14, 0.6];
  await runFrames(page, 1);
  await assertLooks(page, above, isFire, false);
  await mouseDown(page, [[0.12, 0.6]]);
  await runFrames(page, 90);
  await assertLooks(page, above, isFire);
  await page.mouse.up();
  await runFrames(page, 90);
  await assertLooks(page, above, isFire, false);
});

pageTest("the keyboard paints", {}, async (page) => {
  const part = [0.1, 0.48, 0.2, 0.52];
  await paintInPause(page, async () => {
    await assertLooks(page, part, isWater, false);
    await page.focus("#picture");
    await page.keyboard.press("3");
    await page.keyboard.down("Enter");
    for (let step = 0; step < 17; step++) {
      await page.keyboard.press("ArrowLeft");
    }
    await page.keyboard.up("Enter");
  });
  await assertLooks(page, part, isWater);
});

pageTest("each scene opens from the picker, and takes each tool that it offers", {}, async (page) => {
  await runFrames(page, 1);
  const scenes = await page.locator("#scenes input").all();
  assert.ok(scenes.length > 1);
  for (const scene of scenes) {
    await scene.check();
    await pauseSoon(page, 2);
    const tools = await page.locator("#tools input:enabled").all();
    assert.ok(tools.length > 0);
    for (const [index, tool] of tools.entries()) {
      const x = 0.3 + 0.12 * index;
      const part = [x - 0.02, 0.05, x + 0.02, 0.55];
      const name = `${await tool.inputValue()} in ${await scene.inputValue()}`;
      const unpainted = await colorOf(page, part);
      await tool.check();
      await drawnAfter(page, async () => {
        await mouseDown(page, [[x, 0.55], [x + 0.04, 0.05]]);
        await page.mouse.up();
      });
      const painted = await colorOf(page, part);
      const changes = Object.keys(painted).map((key) => Math.abs(painted[key] - unpainted[key]));
      assert.ok(Math.max(...changes) > 0.5, `${name} changed the colour by ${changes}`);
      assert.equal(await page.textContent("#hint"), "", name);
    }
    await press(page, "Play");
    await runFrames(page, 5);
  }
});

pageTest("a link remembers the scene, and waves say why they take no fire", {}, async (page) => {
  await runFrames(page, 1);
  await choose(page, "Pond");
  assert.match(page.url(), /#pond$/);
  await page.reload();
  await runFrames(page, 5);
  assert.match(await page.textContent("#about"), /pond/);
  await assertLooks(page, FLAMES, isFire, false);
  assert.ok(await page.getByRole("radio", { name: "Fire", exact: true }).isDisabled());
  assert.match(await page.innerText("#tool-note"), /no air/);
});

pageTest("a link to an unknown scene opens the fire", { path: "#%E0<b>" }, async (page) => {
  await runFrames(page, 5);
  await assertLooks(page, FLAMES, isFire);
});

pageTest("a slider changes the fire, and Reset puts it back", {}, async (page) => {
  const high = [0.3, 0.3, 0.7, 0.7];
  const cooling = page.getByRole("slider", { name: "Cooling" });
  await runFrames(page, 60);
  const usual = await colorOf(page, high);
  const value = await cooling.inputValue();
  const help = await cooling.getAttribute("title");
  assert.ok(help && readFileSync(join(web.ROOT, "docs/keys.md"), "utf8").includes(help));
  await cooling.press("End");
  await runFrames(page, 60);
  assert.ok((await colorOf(page, high)).red < usual.red / 2);
  await press(page, "Reset");
  await runFrames(page, 60);
  assert.equal(await cooling.inputValue(), value);
  assert.ok((await colorOf(page, high)).red > usual.red / 2);
});

pageTest("it stands still when paused or hidden", {}, async (page) => {
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  const ways = [
    [() => press(page, "Pause"), () => press(page, "Play")],
    [() => setHidden(true), () => setHidden(false)],
  ];
  for (const [stop, start] of ways) {
    await runFrames(page, 3);
    await drawnAfter(page, stop);
    const [frame, color] = [await frameNumber(page), await colorOf(page, EVERYTHING)];
    await page.waitForTimeout(300);
    assert.deepEqual([await frameNumber(page), await colorOf(page, EVERYTHING)], [frame, color]);
    await start();
  }
  await runFrames(page, 3);
});

// The scene is so small that it could run many times faster than real time.
const tinyScene = `export const SCENES = [{ name: "campfire", title: "Tiny", tool: "fire", sliders: {},
  overrides: ["grid.cells=16 16", "time.fps=20"] }];`;
function fastDisplay() {
  window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 4);
}
pageTest("a fast display does not speed the scene up", { replacements: { "scenes.js": tinyScene }, prepare: fastDisplay }, async (page) => {
  await runFrames(page, 50);
  const { frame, time } = await page.evaluate(() => window.pictures.at(-1));
  assert.ok(frame <= 1 + (20 * time) / 1000, `${frame} frames in ${time} ms`);
  assert.ok(parseInt(await page.textContent("#rate")) <= 25);
});

for (const device of ["PHONE", "PHONE_ON_ITS_SIDE", "DESKTOP"]) {
  pageTest(`it fits the screen: ${device}`, { device: web[device] }, async (page) => {
    const { width, height } = web[device].viewport;
    for (const scene of ["Campfire", "Pond", "Fire in 3D"]) {
      await choose(page, scene);
      await runFrames(page, 1);
      const extent = await page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]);
      assert.deepEqual(extent, [width, height]);
      for (const element of await page.locator("canvas, button, #tools label:visible, [type=range]").all()) {
        const box = await element.boundingBox();
        const isInside = box.x >= 0 && box.y >= 0 && box.x + box.width <= width + 1 && box.y + box.height <= height + 1;
        assert.ok(isInside && box.height >= 28, `${element} in ${scene}: ${JSON.stringify(box)}`);
      }
      const picture = await page.locator("canvas").boundingBox();
      assert.ok(Math.max(picture.width, picture.height) >= 0.9 * Math.min(width, height));
    }
  });
}

function withoutSimd() {
  WebAssembly.validate = () => false;
}
const wrongScene = tinyScene.replace("16 16", "many");
const FAILURES = [
  ["a browser without SIMD", { prepare: withoutSimd }, /needs WebAssembly with SIMD/],
  ["a page opened as a file", { path: pathToFileURL(join(web.SITE, "index.html")).href }, /Serve its folder/],
  ["a missing engine", { replacements: { "flue.wasm": null } }, /404 for flue.wasm/],
  ["a damaged engine", { replacements: { "flue.wasm": "<html>" } }, /engine could not be loaded/],
  ["a missing worker", { replacements: { "worker.js": null } }, /worker could not be loaded/],
  ["a wrong scene", { replacements: { "scenes.js": wrongScene } }, /Tiny has stopped: .*cells.*many/],
];
for (const [name, options, message] of FAILURES) {
  test(`${name} is explained`, async () => {
    const page = await web.visit(browser, options);
    assert.match(await page.getByRole("alert").innerText(), message);
    await page.close();
  });
}

test("each of the page's scenes has the native state hash", async () => {
  const FRAMES = 30;
  const page = await visitIdlePage(browser);
  const scenes = await page.evaluate(async () => (await import("./scenes.js")).SCENES);
  const [found, native] = [{}, {}];
  for (const { name, overrides } of scenes) {
    found[name] = await browserHash(page, name, overrides, FRAMES);
    native[name] = nativeHash(name, overrides, FRAMES);
  }
  await page.close();
  assert.equal(new Set(Object.values(native)).size, scenes.length);
  assert.deepEqual(found, native);
});
