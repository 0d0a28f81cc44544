// Finds the packages that install-tools has put in build/npm.
import { createRequire } from "node:module";

export const requireTool = createRequire(new URL("../../build/npm/package.json", import.meta.url));
