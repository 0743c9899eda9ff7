// Shows the screen that the address names. The address holds all that a reload needs.

import { correctScreen } from "./correct.js";
import { h, heading, notice } from "./dom.js";
import { heldOn, mayLeave } from "./leaving.js";
import { resultScreen } from "./result.js";
import { setupScreen } from "./setup.js";
import { stageScreen } from "./stage.js";
import { studyScreen } from "./study.js";

// Each is called with an element to fill, the address's values, and a signal of its end.
const SCREENS = {
  setup: setupScreen,
  picture: stageScreen,
  correct: correctScreen,
  result: resultScreen,
};

let shown = new AbortController();

async function show() {
  shown.abort();
  shown = new AbortController();
  const { signal } = shown;
  const [name, query] = location.hash.slice(1).split("?");
  const root = h("main");
  document.querySelector("main").replaceWith(root);
  scrollTo(0, 0);
  try {
    const values = Object.fromEntries(new URLSearchParams(query));
    await (SCREENS[name] ?? studyScreen)(root, values, signal);
  } catch (error) {
    root.className = "";
    root.replaceChildren(heading("This cannot be shown"), notice(error.message));
  }
}

addEventListener("hashchange", (event) => {
  if (mayLeave()) show();
  else history.pushState(null, "", new URL(event.oldURL).hash);
});
// A file dropped in the wrong place must not replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
if (heldOn()) history.replaceState(null, "", heldOn());
show();
