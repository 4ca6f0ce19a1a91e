// Keeps the filter and the open run in the browser's history, so that Back, Forward and a reload show
// the page as it was.

import { byId } from "./common.js";
import { filter, normalized } from "./lists.js";
import { openRun, runDialog } from "./runs.js";

export const filterFields = /** @type {HTMLInputElement[]} */ (["text", "agent", "outcome"].map(byId));

const RUN_ADDRESS = /^#run\/([^/]+)\/?(.*)$/;

/** Whether a link on this page opened the run, so that closing it has a history entry to go back to. */
let wasOpenedByLink = false;

/** Takes the filter from its fields, and stores it in the current history entry. */
export function saveFilter() {
  const values = filterFields.map((it) => it.value);
  const [text, agent, outcome] = values;
  Object.assign(filter, { words: normalized(text).split(/\s+/).filter(Boolean), agent, outcome });
  byId("clear").hidden = !values.some(Boolean);
  history.replaceState({ filter: values }, "");
}

/** Puts the current history entry's filter into the fields. Returns whether that changed any. */
function restoreFilter() {
  const before = filterFields.map((it) => it.value);
  const saved = /** @type {string[]} */ (history.state?.filter ?? before);
  for (const [at, field] of filterFields.entries()) field.value = saved[at];
  saveFilter();
  return saved.some((value, at) => value !== before[at]);
}

function showAddressedRun() {
  const [, id, subject] = location.hash.match(RUN_ADDRESS) ?? [];
  if (!openRun(id, subject)) runDialog.close();
}

/** Draws the page as the current history entry has it, and again when that changes. @param {() => void} draw */
export function followHistory(draw) {
  restoreFilter();
  draw();
  showAddressedRun();
  addEventListener("hashchange", () => {
    if (restoreFilter()) draw();
    wasOpenedByLink = true;
    showAddressedRun();
  });
  runDialog.addEventListener("close", () => {
    if (runDialog.open || !RUN_ADDRESS.test(location.hash)) return;
    if (wasOpenedByLink) history.back();
    else history.replaceState(history.state, "", "#");
  });
}
