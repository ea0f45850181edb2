// Each feature's contribution to a chain's score, and its difference from a reference chain's.

import { createHtml, createSvg, getElement } from "./dom.js";

const VALUE_DECIMALS = 2;
/** The length of the longest bar, in the units of its view box. */
const MAX_BAR_WIDTH = 50;
const BAR_HEIGHT = 10;

/**
 * Zero if `number` would be displayed as zero, which avoids "-0.00".
 * @param {number} number
 * @param {number} decimals
 */
const snapToZero = (number, decimals) => (Number(number.toFixed(decimals)) === 0 ? 0 : number);

/**
 * @param {import("./inspector.js").Inspector} inspector
 * @param {Inspection} inspection
 */
export function explainScore(
  { visibleIndices, focusedIndex, scoreDecimals },
  { candidates, features },
) {
  // The best chain is compared with the second in the list, and any other with the best.
  const referenceRow = focusedIndex === 0 && visibleIndices.length > 1 ? 1 : 0;
  const [chain, reference] = [candidates[focusedIndex], candidates[visibleIndices[referenceRow]]];
  const terms = features
    .map(([name, description], index) => {
      const [term, referenceTerm] = [chain.terms[index], reference.terms[index]];
      const value = snapToZero(term[0], VALUE_DECIMALS);
      const contribution = snapToZero(term[1], scoreDecimals);
      const difference = snapToZero(term[1] - referenceTerm[1], scoreDecimals);
      const valuesDiffer = term[0] !== referenceTerm[0];
      return { name, description, value, contribution, difference, valuesDiffer };
    })
    .filter(({ value, contribution, valuesDiffer }) => value || contribution || valuesDiffer)
    .sort((a, b) => Math.abs(b.difference) - Math.abs(a.difference));
  const maxDifference = Math.abs(terms[0]?.difference) || 1;
  const rows = terms.map(({ name, description, value, contribution, difference }) => {
    const width = (MAX_BAR_WIDTH * Math.abs(difference)) / maxDifference;
    const direction = difference < 0 ? "down" : "up";
    const viewBox = [-MAX_BAR_WIDTH, 0, 2 * MAX_BAR_WIDTH, BAR_HEIGHT].join(" ");
    const bar = createSvg(
      "svg",
      { viewBox, preserveAspectRatio: "none" },
      createSvg("line", { y2: BAR_HEIGHT }),
      createSvg("rect", { x: difference < 0 ? -width : 0, width, height: BAR_HEIGHT }),
    );
    const signedDifference = `${difference > 0 ? "+" : ""}${difference.toFixed(scoreDecimals)}`;
    return createHtml(
      "tr",
      {},
      createHtml("td", { title: description }, name),
      createHtml("td", {}, value.toFixed(VALUE_DECIMALS)),
      createHtml("td", {}, contribution.toFixed(scoreDecimals)),
      createHtml("td", { class: direction }, bar),
      createHtml("td", { class: direction }, difference === 0 ? "" : signedDifference),
    );
  });
  const row = visibleIndices.indexOf(focusedIndex);
  getElement("versus").textContent = `Chain ${row + 1} against chain ${referenceRow + 1}`;
  getElement("features").replaceChildren(...rows);
}
