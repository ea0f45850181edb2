// The selected decision, and the chains that the user has picked in it.

import { getJson } from "./api.js";

/** How many frames a decision stays drawn during playback. */
const PLAYBACK_DISPLAY_FRAMES = 4;
/** The range of the scores of a decision is displayed with this many significant digits. */
const SCORE_RANGE_DIGITS = 3;
const MIN_SCORE_DECIMALS = 2;
const MAX_SCORE_DECIMALS = 6;

export class Inspector {
  /** An index into the match's decisions, or -1. */
  decision = -1;
  /**
   * During playback it may lag behind `decision`.
   * @type {Inspection | null}
   */
  inspection = null;
  /**
   * Indices of candidates, best first.
   * @type {number[]}
   */
  picks = [];
  /** Incremented whenever the user changes `picks` or `comment`. */
  editCount = 0;
  focusedIndex = 0;
  comment = "";
  showsAll = false;
  showsBelief = true;
  /** The decision that `inspection` describes. */
  #loadedDecision = -1;
  #isLoading = false;

  /**
   * @param {Match} match
   * @param {() => void} onChange
   */
  constructor(match, onChange) {
    this.decisions = match.decisions;
    this.onChange = onChange;
  }

  get ballHolder() {
    return this.decisions[this.decision][1];
  }

  /** Whether `inspection` describes `decision`, so that it can be labelled. */
  get isLoaded() {
    return this.decision >= 0 && this.#loadedDecision === this.decision;
  }

  /** The indices of the candidates in the list. */
  get visibleIndices() {
    return (this.inspection?.candidates ?? []).flatMap(({ listed }, index) =>
      listed || this.showsAll || this.picks.includes(index) ? [index] : [],
    );
  }

  /** Scores have no fixed scale, so their precision follows their range in this decision. */
  get scoreDecimals() {
    const candidates = this.inspection?.candidates ?? [];
    const range = (candidates[0]?.score ?? 0) - (candidates.at(-1)?.score ?? 0);
    const decimals = SCORE_RANGE_DIGITS - Math.ceil(Math.log10(range || 1));
    return Math.max(MIN_SCORE_DECIMALS, Math.min(MAX_SCORE_DECIMALS, decimals));
  }

  /** @param {number} index */
  getFlags(index) {
    return {
      best: index === 0,
      picked: this.picks.includes(index),
      focused: index === this.focusedIndex,
    };
  }

  /**
   * Selects a decision in `frame`, if there is one.
   * @param {number} frame
   * @param {boolean} isPlaying
   */
  followFrame(frame, isPlaying) {
    if (this.decisions[this.decision]?.[0] === frame) return;
    const latest = this.decisions.findLastIndex((decision) => decision[0] <= frame);
    const maxAge = isPlaying ? PLAYBACK_DISPLAY_FRAMES : 0;
    this.selectDecision(latest >= 0 && frame - this.decisions[latest][0] <= maxAge ? latest : -1);
  }

  /** @param {number} decision */
  selectDecision(decision) {
    if (decision === this.decision) return;
    this.decision = decision;
    if (decision >= 0) return void this.#loadSelectedDecision();
    this.inspection = null;
    this.#loadedDecision = -1;
    this.onChange();
  }

  /** Resets the picks to the saved label, after the models or the labels have changed. */
  async reloadDecision() {
    const { decision } = this;
    if (decision < 0) return;
    const inspection = await getJson(`decision/${decision}`);
    if (decision === this.decision) this.#setInspection(decision, inspection);
  }

  /** Updates the saved label that is displayed, and keeps the user's picks. */
  async reloadSavedLabel() {
    const { inspection } = this;
    if (!inspection) return;
    inspection.saved_label = (await getJson(`decision/${this.#loadedDecision}`)).saved_label;
    this.onChange();
  }

  /** Sends one request at a time, so that dragging the timeline does not queue requests. */
  async #loadSelectedDecision() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      while (this.decision >= 0 && !this.isLoaded) {
        const { decision } = this;
        const inspection = await getJson(`decision/${decision}`);
        if (this.decision >= 0) this.#setInspection(decision, inspection);
      }
    } finally {
      this.#isLoading = false;
    }
  }

  /**
   * @param {number} decision
   * @param {Inspection} inspection
   */
  #setInspection(decision, inspection) {
    const getGrade = (/** @type {number} */ index) => inspection.candidates[index].grade;
    this.picks = [...inspection.candidates.keys()]
      .filter((index) => getGrade(index) > 0)
      .sort((a, b) => getGrade(b) - getGrade(a));
    this.focusedIndex = this.picks[0] ?? 0;
    this.comment = inspection.saved_label?.comment ?? "";
    this.inspection = inspection;
    this.#loadedDecision = decision;
    this.onChange();
  }

  /**
   * Appends a candidate to the picks, or removes it from them.
   * @param {number | undefined} index
   */
  togglePick(index) {
    if (index === undefined || !this.isLoaded) return;
    const others = this.picks.filter((pick) => pick !== index);
    this.picks = this.picks.includes(index) ? others : [...others, index];
    this.focusedIndex = index;
    this.editCount += 1;
    this.onChange();
  }

  clearPicks() {
    this.picks = [];
    this.editCount += 1;
    this.onChange();
  }

  /** @param {string} comment */
  setComment(comment) {
    this.comment = comment;
    this.editCount += 1;
  }

  /** @param {number | undefined} index */
  focusCandidate(index) {
    if (index === undefined || index === this.focusedIndex) return;
    this.focusedIndex = index;
    this.onChange();
  }

  /** @param {number} rowOffset */
  moveFocus(rowOffset) {
    const indices = this.visibleIndices;
    this.focusCandidate(indices[indices.indexOf(this.focusedIndex) + rowOffset]);
  }

  /** @param {"showsAll" | "showsBelief"} setting */
  toggleSetting(setting) {
    this[setting] = !this[setting];
    this.onChange();
  }
}
