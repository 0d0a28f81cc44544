// The part of Emscripten's generated flue.js that engine.js uses.

type Results = { number: number; boolean: boolean; string: string };

export interface Module {
  HEAPU8: Uint8Array;
  ccall<Result extends keyof Results>(
    name: string,
    result: Result,
    types: string[],
    values: (number | boolean | string)[],
  ): Results[Result];
}

export default function createModule(options: {
  wasmBinary: ArrayBuffer;
  printErr: (line: string) => void;
}): Promise<Module>;
