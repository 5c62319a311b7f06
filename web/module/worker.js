// Runs the module off the main thread. wasm/internal/exchange describes the calling convention.

import { wasiImports } from "./wasi.js";

/** @typedef {{memory: WebAssembly.Memory} & Record<string, (size?: number) => number | bigint>} Exports */

const FILE = 1;
const FAILED = 2;
const FORMATS = new URL("../../lbc-formats.wasm", import.meta.url);

/** @type {Exports} */
let main;
/** The second module, once a file has needed it. @type {WebAssembly.Module | undefined} */
let formats;
let previous = Promise.resolve();

// The first message is the compiled module. Calls follow, and are answered in order.
self.onmessage = ({ data }) => {
  previous = previous.then(async () => {
    if (data instanceof WebAssembly.Module) main = await start(data);
    else self.postMessage(await answer(data.operation, data.json, data.files).catch(explain));
  });
};

/** @param {WebAssembly.Module} module */
async function start(module) {
  const imports = wasiImports(module, () => exports.memory.buffer);
  /** @type {Exports} */
  const exports = /** @type {Exports} */ ((await WebAssembly.instantiate(module, imports)).exports);
  exports._initialize();
  return exports;
}

/** @param {string} operation @param {string} json @param {Blob[]} files */
async function answer(operation, json, files) {
  const first = await call(main, operation, json, files);
  if (!first.failure?.needs_formats) return first;
  formats ??= await WebAssembly.compileStreaming(fetch(FORMATS)).catch(() => undefined);
  if (!formats) {
    return {
      failure: { message: "the reader for this format did not load: check the connection and choose it again" },
    };
  }
  // A module's memory never shrinks, so this instance is not kept.
  const converter = await start(formats);
  const encoding = JSON.stringify(JSON.parse(json)?.settings?.encoding ?? "");
  const converted = [];
  for (const file of files) {
    const reply = await call(converter, "convert", encoding, [file]);
    if (!reply.file) return reply;
    converted.push(reply.file);
  }
  return call(main, operation, json, converted);
}

/** @param {Exports} exports @param {string} operation @param {string} json @param {Blob[]} files */
async function call(exports, operation, json, files) {
  const contents = await Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer())));
  for (const bytes of [new TextEncoder().encode(json), ...contents]) {
    const address = Number(exports.argument(bytes.length)) >>> 0;
    new Uint8Array(exports.memory.buffer).set(bytes, address);
  }
  const span = BigInt.asUintN(64, BigInt(exports[operation]()));
  const reply = new Uint8Array(exports.memory.buffer, Number(span >> 32n), Number(span & 0xffffffffn));
  if (reply[0] === FILE) return { file: new Blob([reply.subarray(1)]) };
  const text = new TextDecoder().decode(reply.subarray(1));
  return reply[0] === FAILED ? { failure: JSON.parse(text) } : { json: text };
}

/** @param {unknown} error */
function explain(error) {
  if (error instanceof DOMException) {
    return { failure: { message: "the file was changed or moved after you chose it: choose it again" } };
  }
  return { crashed: true };
}
