// A cohort's predictions as they arrive, beside what stayed on the device, in the order that the user asks for.

/** @import { Prepared, Prediction, Result, Schema } from "#types" */
/** @typedef {"row" | "id" | "prediction" | "probability" | "warnings"} SortKey */

const PAGE_ROWS = 25;
/** Sorting a large cohort on every arrival would starve the page. */
const RESORT_MS = 400;

const natural = new Intl.Collator("en", { numeric: true });

/** The most probable class. @param {Prediction} prediction */
export function predictedClass({ probabilities }) {
  return probabilities.indexOf(Math.max(...probabilities));
}

/** The class whose probability is shown: the event, if there is one.
 * @param {Schema["target"]} target @param {Prediction} prediction */
export function shownClass(target, prediction) {
  return target.positive ? target.classes.indexOf(target.positive) : predictedClass(prediction);
}

/** Rows are numbered as in the prepared table. */
export class Results {
  /** @type {Result[]} */
  byRow = [];
  /** The rows that have a result. @type {number[]} */
  arrived = [];
  failed = 0;
  running = true;
  /** The module has a prediction for every row. */
  complete = false;
  /** @type {SortKey} */
  sortKey = "row";
  descending = false;
  page = 0;

  /** @type {number[]} */
  #sorted = [];
  #sortedAt = -Infinity;

  /** @param {Schema["target"]} target @param {number} rows @param {Prepared} kept */
  constructor(target, rows, kept) {
    this.target = target;
    this.rows = rows;
    this.kept = kept;
    this.byRow.length = rows;
  }

  get pages() {
    return Math.ceil(this.arrived.length / PAGE_ROWS);
  }

  /** @param {Result[]} results */
  add(results) {
    for (const result of results) {
      this.byRow[result.row] = result;
      this.arrived.push(result.row);
      if (result.error) this.failed++;
    }
  }

  /** The row's number in the user's file, from 1. @param {number} row */
  number(row) {
    return this.kept.order[row] + 1;
  }

  /** @param {number} row */
  id(row) {
    return this.kept.ids?.[this.kept.order[row]] ?? "";
  }

  /** @param {number} row */
  warnings(row) {
    const { prediction, error } = this.byRow[row];
    return [...(this.kept.warnings?.[row] ?? []), ...(prediction?.warnings ?? []), ...(error ? [error.message] : [])];
  }

  /** @param {SortKey} key */
  sortBy(key) {
    this.descending = key === this.sortKey ? !this.descending : key === "probability" || key === "warnings";
    this.sortKey = key;
    this.page = 0;
    this.#sort();
  }

  /** The rows of the current page. */
  visible() {
    const due = !this.running || performance.now() - this.#sortedAt > RESORT_MS || this.#sorted.length < PAGE_ROWS;
    if (due && this.#sorted.length < this.arrived.length) this.#sort();
    return this.#sorted.slice(this.page * PAGE_ROWS, (this.page + 1) * PAGE_ROWS);
  }

  #sort() {
    const { order } = this.kept;
    const keys = new Float64Array(this.rows);
    for (const row of this.arrived) keys[row] = this.#keyOf(row);
    // Starting from the file's order breaks ties, and IDs are often sorted already.
    this.#sorted = this.arrived.toSorted((a, b) => order[a] - order[b]);
    const sign = this.descending ? -1 : 1;
    if (this.sortKey === "id") this.#sorted.sort((a, b) => sign * natural.compare(this.id(a), this.id(b)));
    else this.#sorted.sort((a, b) => sign * (keys[a] - keys[b]));
    this.#sortedAt = performance.now();
  }

  /** @param {number} row */
  #keyOf(row) {
    const { prediction } = this.byRow[row];
    if (this.sortKey === "row") return this.number(row);
    if (this.sortKey === "warnings") return this.warnings(row).length;
    if (!prediction) return -1;
    if (this.sortKey === "prediction") return predictedClass(prediction);
    return prediction.probabilities[shownClass(this.target, prediction)];
  }
}
