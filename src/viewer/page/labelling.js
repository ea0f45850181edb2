// Saving labels, retraining, and selecting the next decision to label.

import { LABEL_CONFLICT, RequestError, getJson, postJson } from "./api.js";
import { formatCount, showError, showMessage } from "./dom.js";

/** Decisions within this many frames of a suggested or labelled one are too similar to suggest. */
const MIN_SUGGESTION_GAP_FRAMES = 15;

export class Labelling {
  /**
   * Null until the server has planned every decision.
   * @type {Survey | null}
   */
  survey = null;
  /** @type {Promise<Survey> | null} */
  #surveyRequest = null;
  /** @type {number[]} */
  #suggestedDecisions = [];
  /** Resolves when the last queued change has finished. */
  #queue = Promise.resolve();
  #pendingCount = 0;

  /**
   * @param {Status} status
   * @param {import("./inspector.js").Inspector} inspector
   * @param {() => void} onChange
   */
  constructor(status, inspector, onChange) {
    this.status = status;
    this.inspector = inspector;
    this.onChange = onChange;
  }

  get isBusy() {
    return this.#pendingCount > 0;
  }

  /** The indices of the decisions of this match that have a label. */
  get labelledDecisions() {
    return this.status.labels.flatMap(({ decision }) => decision ?? []);
  }

  async loadSurvey() {
    const request = (this.#surveyRequest ??= getJson("survey"));
    const survey = await request;
    if (request === this.#surveyRequest && !this.survey) {
      this.survey = survey;
      this.onChange();
    }
    return /** @type {Survey} */ (survey);
  }

  /** The most uncertain decision that is not near a labelled or previously suggested one. */
  async suggestDecision() {
    const { uncertain_decisions } = await this.loadSurvey();
    const getFrame = (/** @type {number} */ decision) => this.inspector.decisions[decision][0];
    const visitedFrames = [...this.#suggestedDecisions, ...this.labelledDecisions].map(getFrame);
    const next = uncertain_decisions.find((decision) =>
      visitedFrames.every(
        (frame) => Math.abs(frame - getFrame(decision)) > MIN_SUGGESTION_GAP_FRAMES,
      ),
    );
    if (next === undefined) showMessage("No decision is left to suggest in this match.");
    else this.#suggestedDecisions.push(next);
    return next;
  }

  /** Loads the labels and model names, which other tabs and viewers also change. */
  async refreshStatus() {
    const { generation } = this.status;
    this.status = await getJson("status");
    if (this.status.generation !== generation) {
      this.survey = this.#surveyRequest = null;
      void this.loadSurvey();
      await this.inspector.reloadDecision();
    }
    this.onChange();
  }

  saveLabel() {
    const { decision, inspection, picks, comment, isLoaded } = this.inspector;
    if (!inspection || !isLoaded) return;
    const replaces = inspection.saved_label?.revision ?? null;
    const body = { decision, generation: inspection.generation, order: picks, comment, replaces };
    this.#enqueueChange("The label was not saved", async () => {
      await postJson("label", body).catch(async (error) => {
        if (!(error instanceof RequestError && error.status === LABEL_CONFLICT)) throw error;
        await this.inspector.reloadSavedLabel();
        throw new Error(`${error.message}. Save again to use your picks instead.`);
      });
      const hint = replaces ? "U restores the replaced label." : "N goes to the next decision.";
      return `Saved in ${this.status.file}. ${hint}`;
    });
  }

  /** @param {LabelSummary} label */
  removeLabel({ revision, cycle }) {
    this.#enqueueChange("The label was not removed", async () => {
      await postJson("remove", { revision });
      return `Removed the label of cycle ${cycle}. U restores it.`;
    });
  }

  undoChange() {
    this.#enqueueChange("Nothing was undone", async () => {
      const { cycle } = await postJson("undo");
      return `Undid the change to the label of cycle ${cycle}. Shift+U redoes it.`;
    });
  }

  redoChange() {
    this.#enqueueChange("Nothing was redone", async () => {
      const { cycle } = await postJson("redo");
      return `Redid the change to the label of cycle ${cycle}.`;
    });
  }

  retrainModel() {
    this.#enqueueChange("No model was saved", async () => {
      const { path, label_count, matches_before, matches_after } = await postJson("retrain");
      const total = formatCount(label_count, "label");
      return `Saved ${path}. Its first choice agrees with ${matches_after} of ${total}, against ${matches_before} before.`;
    });
  }

  /**
   * @param {string | null} name
   * @param {string} [json] The text of a model file.
   */
  setComparisonModel(name, json) {
    this.#enqueueChange("The model was not loaded", async () => {
      await postJson("comparison", { name, json });
      return "";
    });
  }

  /**
   * Runs changes in order, one at a time, and displays the result of each.
   * @param {string} failurePrefix
   * @param {() => Promise<string>} sendChange Resolves to the confirmation message.
   */
  #enqueueChange(failurePrefix, sendChange) {
    const runChange = async () => {
      /** @type {string} */
      let confirmation;
      try {
        confirmation = await sendChange();
      } catch (error) {
        showError(`${failurePrefix}: ${/** @type {Error} */ (error).message}`);
        // A second failure must not replace the message of the first.
        return this.refreshStatus().catch(() => {});
      }
      showMessage(confirmation);
      await this.refreshStatus();
      // Reloading would discard picks that the user made while the request was pending.
      if (this.inspector.editCount === editCount) await this.inspector.reloadDecision();
      else await this.inspector.reloadSavedLabel();
    };
    const { editCount } = this.inspector;
    this.#pendingCount += 1;
    this.onChange();
    this.#queue = this.#queue
      .then(runChange)
      .catch((error) => showError(error.message))
      .finally(() => {
        this.#pendingCount -= 1;
        this.onChange();
      });
  }
}
