// Shows how background work is going.

import { get, send, sentence } from "./api.js";
import { button, counted, fill, h, pause } from "./dom.js";

const MILLISECONDS_BETWEEN_LOOKS = 200;

/** Keeps `place` up to date until the task is done. If it fails, this throws its reason. */
export async function follow(name, place, signal, mayCancel = false) {
  const bar = h("progress", { "aria-label": "Progress" });
  const step = h("span.quiet");
  const cancel = button("Cancel", () => send("DELETE", `tasks/${name}`).catch(() => {}));
  fill(place, h("div.task", {}, bar, step, mayCancel && cancel));
  for (;;) {
    const task = await get(`tasks/${name}`).catch((error) => ({ state: "failed", notes: [error.message] }));
    signal.throwIfAborted();
    if (task.state === "failed") {
      fill(place);
      throw new Error(sentence(task.notes.at(-1)));
    }
    if (task.state === "cancelled") return void fill(place, h("p.quiet", {}, "It was cancelled. What was done is kept for the next time."));
    if (task.state === "done") return void fill(place, remarks([...new Set(task.notes)]));
    if (task.total) Object.assign(bar, { max: task.total, value: task.done });
    step.textContent = describe(task);
    await pause(MILLISECONDS_BETWEEN_LOOKS);
  }
}

function describe({ state, step, done, total, is_stopping }) {
  if (is_stopping) return "Stopping after this step";
  if (state === "waiting") return "Waiting for earlier work";
  return step ? `${step}: ${done} of ${total}` : "Getting ready";
}

function remarks(notes) {
  const list = h("ul", {}, notes.map((note) => h("li", {}, note)));
  return notes.length > 0 && h("details.notice", {}, h("summary", {}, counted(notes.length, "note")), list);
}
