// The main thread's handle on an instance of the module, which runs in a worker.

/** @import { Exchanged, ModuleFailure } from "#types" */
/** @typedef {Exchanged["operations"]} Operations */

const compiled = fetch(new URL("../../lbc.wasm", import.meta.url)).then(async (response) => {
  if (!response.ok) throw new Error("this copy of lbc lacks lbc.wasm: install a release, or build it with make build");
  return WebAssembly.compile(await response.arrayBuffer());
});

/** A failure that the module reported. With `stop`, a decision of the user's lets the work go on. */
export class ModuleError extends Error {
  /** @param {ModuleFailure} failure */
  constructor({ message, stop }) {
    super(message);
    this.stop = stop;
  }
}

/** An instance holds one file at a time. */
export class Module {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #started = compiled.then((module) => this.#worker.postMessage(module));
  /** @type {{resolve: (result: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  /** @type {Error | undefined} */
  #crash;

  constructor() {
    this.#worker.onerror = () => this.#end("part of the page did not load: reload it");
    this.#worker.onmessage = ({ data }) => {
      if (data.crashed)
        this.#end("the browser ran out of memory or hit a fault: reload the page and try a smaller file");
      else if (data.failure) this.#waiting.shift()?.reject(new ModuleError(data.failure));
      else this.#waiting.shift()?.resolve(data.file ?? JSON.parse(data.json));
    };
  }

  /**
   * @template {keyof Operations} Operation
   * @param {Operation} operation @param {Partial<Operations[Operation]["request"]> | null} [request] @param {Blob[]} files
   * @returns {Promise<Operations[Operation]["reply"]>}
   */
  async call(operation, request = null, ...files) {
    // Text passes between threads several times faster than the objects in it.
    const json = JSON.stringify(request);
    await this.#started;
    if (this.#crash) throw this.#crash;
    this.#worker.postMessage({ operation, json, files });
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** @param {string} message */
  #end(message) {
    this.#crash = new Error(message);
    this.#worker.terminate();
    for (const call of this.#waiting.splice(0)) call.reject(this.#crash);
  }
}
