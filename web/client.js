// The client of the bridge (docs/protocol.md), for browsers and Node. After a dropped connection it
// reconnects and repeats whatever was unanswered, so callers see each result exactly once.

import { BridgeError, Connection, refuseAbove } from "./client-connection.js";

export { BridgeError };

/** @import { AdaptOptions, Job, Progress, Result, Schema, Server, Site, Table, TrainOptions } from "#types" */
/**
 * @typedef {{name: string, hash: string}} ModelVersion
 * @typedef {"connected" | "reconnecting" | "closed"} Status
 */

const ARCHIVE_CHUNK_BYTES = 1 << 20;

/**
 * Connects and signs in. It rejects at once if the server cannot be reached or refuses the token.
 * @param {import("./client-connection.js").Settings} settings
 */
export async function connect(settings) {
  const connection = new Connection(settings);
  return new Client(connection, await connection.open());
}

/** What a server can be asked. An aborted `signal` rejects with the signal's reason. */
export class Client {
  #connection;

  /** @param {Connection} connection @param {Server} server */
  constructor(connection, server) {
    this.#connection = connection;
    this.server = server;
  }

  close() {
    this.#connection.close(new BridgeError({ code: "closed", message: "the connection was closed" }));
  }

  /** @param {{signal?: AbortSignal}} [choices] */
  async models({ signal } = {}) {
    return (await this.#connection.call({ requests: () => [{ type: "models" }], signal })).models ?? [];
  }

  /** @param {string} model */
  async describe(model) {
    return (await this.#ask({ type: "describe", model })).card;
  }

  /** @param {string} model */
  async deleteModel(model) {
    await this.#remove({ type: "delete", model });
  }

  /** Asked again after a lost connection, "not found" means that the first try worked. @param {object} request */
  async #remove(request) {
    let tries = 0;
    const requests = () => {
      tries++;
      return [request];
    };
    await this.#connection.call({ requests }).catch((error) => {
      if (tries < 2 || error.code !== "not_found") throw error;
    });
  }

  /** Returns the model as a zip archive. @param {string} model */
  async exportModel(model) {
    /** @type {BlobPart[]} */
    let parts = [];
    const { count = 0 } = await this.#connection.call({
      requests: () => {
        parts = [];
        return [{ type: "export", model }];
      },
      onReply: ({ data }) => parts.push(fromBase64(data)),
    });
    const archive = new Blob(parts, { type: "application/zip" });
    if (archive.size < count) throw missingPart();
    return archive;
  }

  /** @param {string} model @param {Blob} archive @param {{replace?: boolean}} [choices] */
  async importModel(model, archive, { replace } = {}) {
    refuseAbove(this.server.limits.archive_bytes, archive.size, "bytes in an archive");
    const bytes = new Uint8Array(await archive.arrayBuffer());
    const uploads = spans(bytes.length, ARCHIVE_CHUNK_BYTES).map(([offset, end]) => (
      { type: "upload", offset, data: toBase64(bytes.subarray(offset, end)) }));
    return (await this.#ask(...uploads, { type: "import", model, count: bytes.length, replace })).card;
  }

  /**
   * Queues a job, and returns it once it is safe on the server's disk.
   * @param {string} model @param {Table} table
   * @param {{options?: Partial<TrainOptions>, replace?: boolean, signal?: AbortSignal}} [choices]
   */
  async train(model, table, { options, replace, signal } = {}) {
    const request = { type: "train", model, count: table.rows.length, job: crypto.randomUUID(), options, replace };
    const requests = [...this.#uploads(table), request];
    try {
      return (await this.#connection.call({ requests: () => requests, signal })).job;
    } catch (error) {
      // The order may have arrived just before it was given up.
      if (signal?.aborted) this.cancel(request.job).catch(() => {});
      throw error;
    }
  }

  async studies() {
    return (await this.#ask({ type: "studies" })).studies ?? [];
  }

  /** Sends no row. @param {string} study @param {Schema} schema @param {number} count The rows that fixed its levels. */
  async openStudy(study, schema, count) {
    return (await this.#ask({ type: "open_study", study, schema, count })).study;
  }

  /**
   * Stores a table in place of any that the token gave before.
   * @param {string} study @param {Table} table @param {{signal?: AbortSignal}} [choices]
   */
  async contribute(study, table, { signal } = {}) {
    const requests = [...this.#uploads(table), { type: "contribute", study, count: table.rows.length }];
    return (await this.#connection.call({ requests: () => requests, signal })).study;
  }

  /** @param {string} study @param {string} [centre] Whose rows, if not the token's own. */
  async withdraw(study, centre) {
    await this.#remove({ type: "withdraw", study, centre });
  }

  /** @param {string} study @param {string} model @param {{options?: Partial<TrainOptions>, replace?: boolean}} [choices] */
  async trainStudy(study, model, { options, replace } = {}) {
    return (await this.#ask({ type: "train_study", study, model, job: crypto.randomUUID(), options, replace })).job;
  }

  /** @param {string} study */
  async closeStudy(study) {
    await this.#remove({ type: "close_study", study });
  }

  async jobs() {
    return (await this.#ask({ type: "jobs" })).jobs ?? [];
  }

  /**
   * Follows a job and returns it when it has ended, in whatever state. Aborting leaves it running.
   * @param {string} job @param {{onJob?: (job: Job) => void, signal?: AbortSignal}} [choices]
   */
  async watch(job, { onJob, signal } = {}) {
    const requests = () => [{ type: "watch", job }];
    return (await this.#connection.call({ requests, signal, onReply: (reply) => onJob?.(reply.job) })).job;
  }

  /** @param {string} job */
  async cancel(job) {
    return (await this.#ask({ type: "cancel", job })).job;
  }

  /**
   * Builds a site profile.
   * @param {ModelVersion} model @param {Table} table
   * @param {{options?: AdaptOptions, onProgress?: (progress: Progress) => void, signal?: AbortSignal}} [choices]
   */
  async adapt({ name, hash }, table, { options, onProgress, signal } = {}) {
    const request = { type: "adapt", model: name, hash, count: table.rows.length, adapt: options };
    const requests = () => [...this.#uploads(table), request];
    return (await this.#connection.call({ requests, signal, onReply: (reply) => onProgress?.(reply.progress) })).site;
  }

  /**
   * Returns a result for each row, in order. `onResults` sees each once, as it arrives, in any order.
   * @param {ModelVersion} model @param {number[][]} rows
   * @param {{site?: Site | null, explain?: boolean, trace?: boolean, onResults?: (results: Result[]) => void,
   *   signal?: AbortSignal}} [choices]
   */
  async predict({ name, hash }, rows, { site, explain, trace, onResults, signal } = {}) {
    // A saved profile can name columns and values that were held back.
    const shared = site && { ...site, decisions: undefined, decisions_checksum: undefined };
    /** @type {Result[]} */
    const results = new Array(rows.length);
    for (const [start, end] of spans(rows.length, this.#rowsPerMessage(rows))) {
      let sent = Array.from({ length: end - start }, (_, index) => start + index);
      await this.#connection.call({
        signal,
        requests: () => {
          sent = sent.filter((row) => !results[row]);
          return [{ type: "predict", model: name, hash, site: shared, explain, trace, rows: sent.map((row) => rows[row]) }];
        },
        onReply: (reply) => {
          const arrived = reply.results.map((result) => ({ ...result, row: sent[result.row] }));
          for (const result of arrived) results[result.row] = result;
          onResults?.(arrived);
        },
      });
      if (sent.some((row) => !results[row])) throw missingPart();
    }
    return results;
  }

  /** @param {object[]} requests */
  #ask(...requests) {
    return this.#connection.call({ requests: () => requests });
  }

  /** @param {Table} table */
  #uploads({ format, schema, method, rows, labels, intervals, folds, visits }) {
    refuseAbove(this.server.limits.table_rows, rows.length, "rows in a table");
    return spans(rows.length, this.#rowsPerMessage(rows)).map(([offset, end]) => ({
      type: "upload",
      offset,
      table: {
        ...(offset === 0 && { format, schema, method }),
        rows: rows.slice(offset, end),
        labels: labels?.slice(offset, end),
        intervals: intervals?.slice(offset, end),
        folds: folds?.slice(offset, end),
        visits: visits?.slice(offset, end),
      },
    }));
  }

  /** Fills at most half a message, which leaves room for a schema or a profile. @param {number[][]} rows */
  #rowsPerMessage(rows) {
    const { message_bytes: bytes, request_rows: most } = this.server.limits;
    const rowBytes = 4 * (rows[0]?.length ?? 0) + 20;
    return Math.min(most, Math.ceil(bytes / 2 / rowBytes));
  }
}

function missingPart() {
  const message = "part of the server's answer went missing: check that any proxy on the way passes every message";
  return new BridgeError({ code: "unreachable", message });
}

/** Splits 0..length into spans of at most size; there is always one. @param {number} length @param {number} size */
function spans(length, size) {
  const count = Math.max(1, Math.ceil(length / size));
  return Array.from({ length: count }, (_, index) => [index * size, Math.min(length, (index + 1) * size)]);
}

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
  const pieces = spans(bytes.length, 1 << 14).map(([start, end]) => String.fromCharCode(...bytes.subarray(start, end)));
  return btoa(pieces.join(""));
}

/** @param {string} text */
function fromBase64(text) {
  const characters = atob(text);
  return new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
}
