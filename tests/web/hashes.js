// State hashes from the page's engine in Chromium, and from the native `flue`. Run as a program, it
// compares them for built-in scenes. Usage: tests/web/run hashes [FRAMES [SCENE...]]
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launch, ROOT, visit } from "./browser.js";

function flue(...words) {
  const program = join(process.env.FLUE_BUILD ?? join(ROOT, "build"), "bin/flue");
  return JSON.parse(execFileSync(program, [...words, "--json"], { stdio: "pipe" }));
}

export function nativeHash(name, overrides, frames) {
  const sets = overrides.flatMap((override) => ["--set", override]);
  return flue("run", name, "--frames", String(frames), "--threads", "1", "--write", "none", ...sets).state_hash;
}

/** A page of the site on which no scene runs. */
export function visitIdlePage(browser) {
  return visit(browser, { replacements: { "start.js": "" } });
}

export function browserHash(page, name, overrides, frames) {
  return page.evaluate(
    async ([name, overrides, frames]) => {
      window.engine ??= await (await import("./engine.js")).Engine.load();
      window.engine.open(name, overrides);
      for (let frame = 0; frame < frames; frame++) {
        window.engine.step();
      }
      return window.engine.stateHash();
    },
    [name, overrides, frames],
  );
}

async function compareScenes([frames = "20", ...names]) {
  const browser = await launch();
  try {
    const page = await visitIdlePage(browser);
    for (const name of names.length > 0 ? names : flue("scenes").map((scene) => scene.name)) {
      const native = nativeHash(name, [], Number(frames));
      const found = await browserHash(page, name, [], Number(frames));
      const verdict = found === native ? "same" : `DIFFERS: ${found} in the browser`;
      console.log(`${name.padEnd(15)} ${frames} frames  ${native}  ${verdict}`);
      process.exitCode ||= Number(found !== native);
    }
  } finally {
    await browser.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await compareScenes(process.argv.slice(2));
}
