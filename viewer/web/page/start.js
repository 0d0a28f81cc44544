// Says why the page cannot run here, or starts it. This is not a module, because a page that was
// opened as a file can load none.
"use strict";

function hasWebAssemblySimd() {
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const typeSection = [1, 5, 1, 0x60, 0, 1, 0x7b]; // one function type, which returns a v128
  const functionSection = [3, 2, 1, 0];
  const codeSection = [10, 8, 1, 6, 0, 0x41, 0, 0xfd, 0x0f, 0x0b]; // i8x16.splat of 0
  const module = new Uint8Array([...header, ...typeSection, ...functionSection, ...codeSection]);
  return typeof WebAssembly === "object" && WebAssembly.validate(module);
}

/** @param {string} reason */
function giveUp(reason) {
  const failure = /** @type {HTMLElement} */ (document.getElementById("failure"));
  failure.textContent = reason;
  failure.hidden = false;
  document.body.classList.add("unusable");
}

if (location.protocol === "file:") {
  giveUp(
    "Browsers do not run this page from a file. Serve its folder instead: run viewer/web/serve " +
      "in Flue's source, or python3 -m http.server in the folder, and open the address it prints.",
  );
} else if (!hasWebAssemblySimd()) {
  giveUp(
    "Flue needs WebAssembly with SIMD, which this browser lacks or has turned off. " +
      "Try a recent Chrome, Edge, Firefox or Safari.",
  );
} else {
  import("./main.js").catch((error) => giveUp(`The page could not load: ${error.message}`));
}
