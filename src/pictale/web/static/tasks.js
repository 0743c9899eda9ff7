// Shows how background work is going.

import { get } from "./api.js";
import { counted, fill, h } from "./dom.js";

const MILLISECONDS_BETWEEN_LOOKS = 200;

/** Keeps `place` up to date until the task is done. If it fails, this throws its reason. */
export async function follow(name, place, signal) {
  const bar = h("progress", { "aria-label": "Progress" });
  const step = h("span.quiet");
  fill(place, h("div.task", {}, bar, step));
  for (;;) {
    const task = await get(`tasks/${name}`);
    signal.throwIfAborted();
    if (task.state === "failed") {
      fill(place);
      throw new Error(task.notes.at(-1), { cause: task });
    }
    if (task.state === "done") return void fill(place, remarks(task.notes));
    if (task.total) Object.assign(bar, { max: task.total, value: task.done });
    step.textContent = describe(task);
    await new Promise((resume) => setTimeout(resume, MILLISECONDS_BETWEEN_LOOKS));
  }
}

function describe({ state, step, done, total }) {
  if (state === "waiting") return "Waiting for earlier work";
  return step ? `${step}: ${done} of ${total}` : "Getting ready";
}

function remarks(notes) {
  const list = h("ul", {}, notes.map((note) => h("li", {}, note)));
  return notes.length > 0 && h("details.notice", {}, h("summary", {}, counted(notes.length, "note")), list);
}
