// One journey's choices and the file that is open, kept in step with an instance of the module.

import { Module, ModuleError } from "../module/module.js";
import { recall, remember } from "./memory.js";
import { redraw } from "./page.js";

/** @import { Card, Keepsake, Knowledge, Notice, Preview, Review, Settings, Site, Summary, TrainOptions } from "#types" */
/**
 * All that the user has decided. It holds no row. No file, sheet, dictionary or reload changes it: only the user does.
 * @typedef {object} Choices
 * @property {Settings} settings
 * @property {Partial<TrainOptions>} [training]
 * @property {Knowledge} [knowledge] What the user has stated about new columns.
 * @property {Site} [site] The profile as a server may see it. What it says of the file is in the settings.
 * @property {boolean} [outdated] The profile is to be made again, and is kept only for the user's verdicts.
 */

const IN_USE = ["predictor", "known", "new"];
/** The settings that take effect when a file is read. @type {(keyof Settings)[]} */
const READING = ["sheet", "encoding", "hidden_rows", "decimal", "date_order", "dictionary"];

export class Workspace {
  module = new Module();
  /** Replaced by every change. @type {Choices} */
  choices;
  /** What the file is prepared for. Without one, it is for training. @type {Card | undefined} */
  model;
  /** The model stands for a study, which learns from the rows and their outcomes. */
  learning = false;
  /** What this device kept of the tables that it gave to that model. @type {Keepsake[]} */
  keepsakes = [];
  /** @type {File | undefined} */
  file;
  /** @type {File | undefined} */
  dictionary;
  /** The files that were added to be joined, by name. The settings say which are. @type {Map<string, File>} */
  joined = new Map();
  /** The last review that could be made. It outlives a half-typed choice. @type {Review | undefined} */
  review;
  /** What the user must decide before going on. @type {Notice[]} */
  problems = [];
  /** The row of the file whose prompt is shown, from 0. */
  row = 0;
  /** @type {Preview | undefined} */
  preview;
  /** Set while the prepared table matches the choices. @type {Summary | undefined} */
  summary;
  /** The user has confirmed the columns. */
  confirmed = false;
  /** The user has said that this file has no outcome. */
  lacksOutcome = false;
  /** The column whose editor is open. @type {string | undefined} */
  editing;
  /**
   * By column, the last review in which it was in use. A half-typed choice can make a column unusable, and
   * its editor must then stay as it was.
   * @type {Map<string, Review>}
   */
  lastInUse = new Map();
  /** The text that narrows the list of columns. */
  search = "";
  /** An edit outdates a profile that was made from the open file. Any other stays as it is. */
  siteIsFromThisFile = false;

  /** The user's own, while the synthetic example is open. @type {{choices: Choices, dictionary?: File} | undefined} */
  #setAside;
  /** Aborted when what was made from the prepared table, or agreed to for it, no longer holds. */
  #current = new AbortController();
  #onChange;
  /** What the module last read the file with. @type {unknown[]} */
  #readWith = [];
  /** What it was last told to work for. @type {unknown[]} */
  #aimedAt = [];
  #stale = false;
  /** The last edit was to a table that is already prepared. */
  #revised = false;
  /** @type {Promise<void> | undefined} */
  #refreshing;

  /** @param {string} name @param {() => void} [onChange] Called with each abort of the signal. */
  constructor(name, onChange) {
    this.#onChange = onChange;
    this.choices = recall(name) ?? { settings: {} };
    remember(name, () => this.ownChoices);
  }

  /** The user's, even while the example is open. */
  get ownChoices() {
    return this.#setAside?.choices ?? this.choices;
  }

  get settings() {
    return this.choices.settings;
  }

  /** The settings as the module takes them. At a site they were made for earlier files too. */
  get request() {
    return { settings: this.settings, carried: Boolean(this.model) };
  }

  /** The profile in force. */
  get site() {
    return this.choices.outdated ? undefined : this.choices.site;
  }

  get synthetic() {
    return this.#setAside !== undefined;
  }

  get signal() {
    return this.#current.signal;
  }

  /** True when the file can be prepared as the choices stand. */
  get ready() {
    return Boolean(this.review) && this.problems.length === 0;
  }

  /** Opens the user's file under the choices and the dictionary so far. @param {File | undefined} file */
  open(file) {
    this.leaveExample();
    // Other patients may have the same numbers, so their results are asked for anew.
    if (this.file) this.joined.clear();
    this.#take(file);
    return this.choose({});
  }

  /** Nothing is carried to or from the example. @param {File} file @param {File} dictionary @param {Settings} settings */
  openExample(file, dictionary, settings) {
    this.#setAside ??= { choices: this.choices, dictionary: this.dictionary };
    Object.assign(this, { choices: { settings }, dictionary });
    this.#take(file);
    return this.choose({});
  }

  /** Closes the example, if it is open, and brings the user's own choices back. */
  leaveExample() {
    if (!this.#setAside) return;
    Object.assign(this, this.#setAside);
    this.#setAside = undefined;
    this.#take(undefined);
    this.summary = undefined;
    this.note({});
  }

  /** @param {File | undefined} file */
  #take(file) {
    Object.assign(this, { file, row: 0, confirmed: false, lacksOutcome: false, siteIsFromThisFile: false });
    Object.assign(this, { search: "", problems: [], review: undefined, preview: undefined, editing: undefined });
    this.lastInUse.clear();
  }

  /** The choices name their dictionary, so that it is asked for when it is missing. @param {File | undefined} file */
  useDictionary(file) {
    this.dictionary = file;
    return this.edit({ dictionary: file?.name });
  }

  /** A file takes the place of one that the choices name and that is missing. @param {File[]} files */
  join(files) {
    const names = [...(this.settings.joined ?? [])];
    for (const file of files) this.joined.set(file.name, file);
    for (const { name } of files.filter((file) => !names.includes(file.name))) {
      const missing = names.findIndex((other) => !this.joined.has(other));
      names[missing < 0 ? names.length : missing] = name;
    }
    return this.edit({ joined: names });
  }

  /** Drops every choice and the dictionary, and keeps the file. */
  startAfresh() {
    this.#take(this.file);
    Object.assign(this, { choices: { settings: {} }, dictionary: undefined });
    return this.choose({});
  }

  /** @param {Settings} settings Those to replace. */
  edit(settings) {
    return this.change({ ...this.settings, ...settings });
  }

  /** Lays settings over those so far, as flags are laid over a file. @param {Settings} later */
  async overlay(later) {
    for (let earlier; earlier !== this.settings;) {
      const merged = await this.module.call("merge", { earlier: (earlier = this.settings), later });
      if (earlier === this.settings) return this.change(merged);
    }
  }

  /**
   * Awaits a file that will take the place of choices. Those made meanwhile must not be lost to it.
   * @template T @param {Promise<T>} reading @param {(loaded: T) => boolean} [replacesChoices]
   */
  async loading(reading, replacesChoices = () => true) {
    const { settings, knowledge } = this.choices;
    const loaded = await reading;
    if (replacesChoices(loaded) && differ([settings, knowledge], [this.settings, this.choices.knowledge])) {
      throw new Error("you changed a choice while it was being read: load it again to replace your choices");
    }
    return loaded;
  }

  /** @param {Settings} settings All of them. */
  change(settings) {
    return this.choose({ settings, outdated: this.choices.outdated || this.siteIsFromThisFile });
  }

  /** Changes choices that the prepared table depends on. @param {Partial<Choices>} change */
  choose(change) {
    this.summary = undefined;
    this.#revised = false;
    this.note(change);
    return this.#refresh();
  }

  /** Changes choices that leave the prepared table as it is. @param {Partial<Choices>} change */
  note(change) {
    this.choices = { ...this.choices, ...change };
    this.stop();
    this.#onChange?.();
  }

  /** Gives up whatever is being sent or awaited. */
  stop() {
    this.#current.abort();
    this.#current = new AbortController();
  }

  /** Tells the module which model and profile it works for. */
  async aim() {
    const { model, site, keepsakes, learning } = this;
    if (!differ([model, site], this.#aimedAt)) return;
    this.#aimedAt = [model, site];
    await this.module.call("purpose", { model, site, keepsakes, learning }).catch((error) => {
      this.#aimedAt = [];
      throw error;
    });
  }

  /** @param {number} row */
  async showRow(row) {
    this.row = row;
    await this.#refreshing;
    const { signal } = this;
    const preview = this.preview && (await this.module.call("prompt", this.row));
    if (!signal.aborted) this.preview = preview;
    redraw();
  }

  /** Makes the prepared table, unless it is up to date or a decision is missing. */
  async prepare() {
    await this.#refreshing;
    if (this.summary || !this.ready) return;
    await this.#summarise().catch((error) => this.#stopAt(error));
  }

  /** Edits a table that is already prepared. If it then cannot be, the edit is undone. @param {Settings} change */
  async revise(change) {
    const { settings } = this;
    try {
      await this.#prepareAgain({ ...settings, ...change });
    } catch (error) {
      await this.#prepareAgain(settings);
      throw error;
    }
  }

  /** @param {Settings} settings */
  async #prepareAgain(settings) {
    this.#revised = true;
    this.note({ settings });
    const { signal } = this;
    await this.#refresh();
    if (!signal.aborted) await this.#summarise();
  }

  /** Neither a table nor a failure counts if the choices have changed meanwhile. */
  async #summarise() {
    const { request, signal } = this;
    try {
      const summary = await this.module.call("prepare", request);
      if (signal.aborted) return;
      this.summary = summary;
      await this.showRow(this.row);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** Edits that arrive during a refresh share the next one, so that typing never builds a queue. */
  #refresh() {
    this.#stale = true;
    return (this.#refreshing ??= (async () => {
      while (this.#stale) {
        this.#stale = false;
        const { file } = this;
        await this.#screen().catch((error) => file === this.file && this.#stopAt(error));
        redraw();
      }
      this.#refreshing = undefined;
    })());
  }

  async #screen() {
    const { file, dictionary, settings, request } = this;
    await this.aim();
    if (!file) {
      this.#readWith = [];
      return void (await this.module.call("close"));
    }
    const names = settings.joined ?? [];
    const joined = names.flatMap((name) => this.joined.get(name) ?? []);
    const readWith = [
      file,
      dictionary,
      ...READING.map((name) => settings[name]),
      names.length,
      joined.length,
      ...joined,
    ];
    if (differ(readWith, this.#readWith)) {
      this.#readWith = [];
      // What was shown of another sheet or dictionary is no guide, should this reading fail.
      await this.#read(settings, file, dictionary ?? new Blob(), ...joined).catch((error) => {
        if (file === this.file) this.review = undefined;
        throw error;
      });
      this.#readWith = readWith;
    }
    const { review, pending = [] } = await this.module.call("screen", request);
    this.row = Math.min(this.row, review.rows - 1);
    const preview = await this.module.call("prompt", this.row);
    if (file !== this.file) return;
    this.#show(review);
    Object.assign(this, { preview, problems: pending });
  }

  /** @param {Review} review */
  #show(review) {
    // What was confirmed no longer holds once a column has another role, unless coarsening took it or gave it back.
    if (!this.#revised && roles(review) !== roles(this.review)) this.confirmed = false;
    this.review = review;
    for (const { name, role } of review.columns) if (IN_USE.includes(role)) this.lastInUse.set(name, review);
  }

  /** @param {Settings} settings @param {Blob[]} files The table, its dictionary and those to join. */
  async #read(settings, ...files) {
    const limit = await this.module.call("limit");
    if (files.some((file) => file.size > limit)) {
      throw new Error(`the file is larger than the ${limit >> 20} MB that lbc reads: export fewer rows or columns`);
    }
    await this.module.call("read", { settings }, ...files);
  }

  /** @param {unknown} error */
  #stopAt(error) {
    const stop = error instanceof ModuleError ? error.stop : undefined;
    this.problems = stop?.problems ?? [{ topic: "file", text: /** @type {Error} */ (error).message }];
    if (stop?.review.columns?.length) this.#show(stop.review);
    this.preview = undefined;
  }
}

/** @param {unknown[]} now @param {unknown[]} before */
function differ(now, before) {
  return now.some((value, index) => value !== before[index]);
}

/** @param {Review | undefined} review */
function roles(review) {
  return review?.columns.map(({ name, role }) => `${name} ${role}`).join();
}
