// The side panel and the label list.

import { listCandidates } from "./candidates.js";
import { createHtml, formatCount, getElement, openDialog } from "./dom.js";
import { explainScore } from "./features.js";
import { getSide, getUniformNumber } from "./pitch.js";

/** @typedef {import("./labelling.js").Labelling} Labelling */

/**
 * @param {import("./inspector.js").Inspector} inspector
 * @param {boolean} isPlaying
 */
export function showDecision(inspector, isPlaying) {
  const inspection = isPlaying ? null : inspector.inspection;
  const hasChains = Boolean(inspection?.candidates.length);
  getElement("belief").ariaPressed = `${inspector.showsBelief}`;
  getElement("decision").hidden = !hasChains;
  getElement("idle").hidden = hasChains;
  getElement("idle").textContent = isPlaying
    ? "Pause to see why a chain was chosen."
    : "This cycle has no decision. D goes to the next decision, and N to the one that the model is least sure of.";
  getElement("comparison-result").textContent = describeComparison(inspection);
  if (!inspection || !hasChains) return;
  const side = getSide(inspector.ballHolder);
  const name = `Player ${getUniformNumber(inspector.ballHolder)}`;
  getElement("ball-holder").replaceChildren(
    createHtml("span", { class: side }, `${name}, attacking ${side === "left" ? "→" : "←"}`),
    createHtml(
      "small",
      {},
      `from ${inspection.estimated_ball ? "its belief" : "the logged state"}`,
    ),
  );
  getElement("all").textContent = `All ${inspection.candidates.length}`;
  getElement("all").ariaPressed = `${inspector.showsAll}`;
  getElement("comment").value = inspector.comment;
  const savedLabel = inspection.saved_label;
  const saveText = savedLabel ? "Replace label" : "Save label";
  getElement("saved-label").hidden = !savedLabel;
  getElement("saved-label").textContent = `Saved: ${savedLabel?.picks.join(" > ")}`;
  getElement("save").disabled = inspector.picks.length === 0;
  getElement("save").textContent = inspector.picks.length ? saveText : "Pick the best chain";
  listCandidates(inspector, inspection.candidates);
  explainScore(inspector, inspection);
}

/** @param {Inspection | null} inspection */
function describeComparison(inspection) {
  if (!inspection?.comparison_choice) return "";
  const { agrees, steps } = inspection.comparison_choice;
  return agrees
    ? "The comparison model agrees"
    : `It prefers: ${steps.map((step) => step.text).join(" · ")}`;
}

/** @param {Labelling} labelling */
export function showStatus({ status, survey, isBusy }) {
  const { model, comparison_model, reference_model, labels, can_undo, can_redo } = status;
  const hasComparison = comparison_model !== null;
  getElement("model").textContent = getElement("model").title = model;
  getElement("loaded").textContent = `against ${comparison_model}`;
  getElement("comparison").value = hasComparison ? "/loaded" : "";
  getElement("comparison").children[0].textContent = hasComparison
    ? "No comparison"
    : "Compare with…";
  getElement("comparison-bar").hidden = reference_model === null;
  getElement("comparison-result").dataset.idle = `Compared with ${reference_model}`;
  getElement("next-disagreement").textContent = survey
    ? `${formatCount(survey.disagreements.length, "disagreement")} ›`
    : "Comparing…";
  getElement("labels").textContent = formatCount(labels.length, "label");
  for (const id of ["labels", "retrain"]) getElement(id).disabled = isBusy || labels.length === 0;
  getElement("undo").disabled = isBusy || !can_undo;
  getElement("redo").disabled = isBusy || !can_redo;
  getElement("label-bar").ariaBusy = `${isBusy}`;
}

/**
 * @param {Labelling} labelling
 * @param {(decision: number) => void} goToDecision
 */
export function openLabelList(labelling, goToDecision) {
  const { file, labels } = labelling.status;
  /**
   * @param {import("./dom.js").Attributes} attributes
   * @param {string} text
   * @param {() => void} handler
   */
  const createButton = (attributes, text, handler) => {
    const button = createHtml("button", attributes, text);
    button.onclick = () => {
      button.closest("dialog")?.close();
      handler();
    };
    return button;
  };
  const rows = labels.toReversed().map((label) => {
    const { qid, source, cycle, decision, picks, comment } = label;
    const link = createButton({ title: source }, `Cycle ${cycle}`, () => {
      if (decision !== null) goToDecision(decision);
    });
    link.toggleAttribute("disabled", decision === null);
    return createHtml(
      "li",
      {},
      link,
      createHtml("span", {}, `qid ${qid}: ${picks.join(" > ")} `, createHtml("i", {}, comment)),
      createButton({ class: "remove" }, "Remove", () => labelling.removeLabel(label)),
    );
  });
  getElement("label-file").textContent = `Labels in ${file}`;
  getElement("label-list").replaceChildren(...rows);
  openDialog("label-dialog");
}
