// Headless Chromium on the built site, which a plain file server hosts on loopback. The server is an
// awkward one on purpose: the site is in a subfolder, and .wasm has the wrong type.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { requireTool } from "./tools.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SITE = join(ROOT, "build/web/site");

export const DESKTOP = { viewport: { width: 1200, height: 780 } };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const PHONE_ON_ITS_SIDE = { ...PHONE, viewport: { width: 844, height: 390 } };

const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
const OFFLINE_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium() {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const path = paths.find(existsSync);
  if (!path) {
    throw new Error("there is no chromium on the PATH");
  }
  return path;
}

/** `replacements` has texts to serve in place of files, by name; null leaves the file out. */
async function serve(replacements) {
  const server = createServer(async ({ url }, response) => {
    const name = url === FOLDER ? "index.html" : basename(url);
    const isThere = url.startsWith(FOLDER) && existsSync(join(SITE, name));
    if (!isThere || replacements[name] === null) {
      response.writeHead(404).end();
      return;
    }
    response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "text/plain" });
    response.end(replacements[name] ?? (await readFile(join(SITE, name))));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return server.unref();
}

/** Runs in the page, and keeps what the worker says of each picture, without its pixels. */
function watchPictures() {
  window.pictures = [];
  window.Worker = class extends Worker {
    constructor(...values) {
      super(...values);
      window.worker = this;
      this.addEventListener("message", ({ data }) => {
        if (data.type === "opened") {
          window.pictures = [];
        } else if (data.type === "picture") {
          window.pictures.push({ ...data.picture, pixels: null, time: performance.now() });
        }
      });
    }
  };
}

export function launch() {
  const { chromium } = requireTool("playwright-core");
  return chromium.launch({ executablePath: findChromium(), args: OFFLINE_FLAGS });
}

/** Opens the site. The page's `errors` gathers those of its console and its scripts. */
export async function visit(browser, { device = DESKTOP, path = "", replacements = {}, prepare } = {}) {
  const server = await serve(replacements);
  const page = await browser.newPage(device);
  page.setDefaultTimeout(120_000);
  page.errors = [];
  page.on("console", (message) => message.type() === "error" && page.errors.push(message.text()));
  page.on("pageerror", (error) => page.errors.push(error.message));
  page.on("close", () => server.close());
  await page.addInitScript(watchPictures);
  if (prepare) {
    await page.addInitScript(prepare);
  }
  await page.goto(new URL(path, `http://127.0.0.1:${server.address().port}${FOLDER}`).href);
  return page;
}

/** Waits until the scene has opened, and has then run for so many more frames. */
export async function runFrames(page, count) {
  await page.waitForFunction(() => !document.body.matches(".loading") && window.pictures.length > 0);
  const last = count + (await page.evaluate(() => window.pictures.at(-1).frame));
  await page.waitForFunction((frame) => window.pictures.at(-1).frame >= frame, last);
}

/** Turns fractions of the picture, from its top left, into a place in the window. */
export async function placeOf(page, [x, y]) {
  const box = await page.locator("#picture").boundingBox();
  return { x: box.x + x * box.width, y: box.y + y * box.height };
}
