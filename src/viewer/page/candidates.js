// The list of candidate chains, by descending score.

import { createHtml, getElement, joinClasses } from "./dom.js";

const ORDINALS = ["best", "2nd", "3rd"];

/**
 * @param {import("./inspector.js").Inspector} inspector
 * @param {Candidate[]} candidates
 */
export function listCandidates(inspector, candidates) {
  const rows = inspector.visibleIndices.map((index, row) => {
    const { steps, probability, score } = candidates[index];
    const [first, ...later] = steps.map((step) => step.text);
    const flags = inspector.getFlags(index);
    const title = `Rank ${index + 1} of ${candidates.length}: ${[first, ...later].join(", ")}`;
    return createHtml(
      "li",
      { class: joinClasses(flags), "data-chain": index, title },
      createHtml("button", { class: "key", "aria-pressed": `${flags.picked}` }, `${row + 1}`),
      createHtml(
        "span",
        { class: "description" },
        createHtml("b", {}, first),
        ...later.map((text) => ` · ${text}`),
      ),
      ...createTags(candidates[index], index + 1, inspector.picks.indexOf(index)),
      createHtml(
        "span",
        { class: "probability", title: "The probability that every action succeeds" },
        `${Math.round(100 * probability)}%`,
      ),
      createHtml("span", { class: "score" }, score.toFixed(inspector.scoreDecimals)),
    );
  });
  getElement("candidates").replaceChildren(...rows);
  getElement("candidates").querySelector(".focused")?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Candidate} candidate
 * @param {number} rank
 * @param {number} pickIndex The candidate's index among the picks, or -1.
 */
function createTags({ played, initial_rank, comparison_rank }, rank, pickIndex) {
  /** @type {HTMLElement[]} */
  const tags = [];
  /**
   * @param {string} className
   * @param {string} text
   * @param {string} title
   */
  const addTag = (className, text, title) =>
    tags.push(createHtml("span", { class: `tag ${className}`, title }, text));
  if (pickIndex >= 0) addTag("order", ORDINALS[pickIndex] ?? `${pickIndex + 1}th`, "Your order");
  if (played) addTag("played", "played", "What the player chose in the match");
  if (initial_rank !== null && initial_rank !== rank) {
    const [className, arrow] = initial_rank > rank ? ["up", "▲"] : ["down", "▼"];
    const title = `Rank ${initial_rank} before retraining, and ${rank} now`;
    addTag(className, `${arrow}${Math.abs(initial_rank - rank)}`, title);
  }
  if (comparison_rank !== null)
    addTag("comparison", `#${comparison_rank}`, "Its rank under the comparison model");
  return tags;
}
