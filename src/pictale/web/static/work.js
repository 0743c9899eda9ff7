// Starts work on the whole study, and picks it up again after a reload.

import { send, url } from "./api.js";
import { button, field, h, notice, reporting } from "./dom.js";
import { follow } from "./tasks.js";

export function workPanel(study, refresh, signal) {
  const [positive, negative] = ["MCI,AD", "NC"].map((placeholder) => h("input", { placeholder }));
  const classes = h("div.fields", { hidden: true }, field("Positive labels", positive), field("Negative labels", negative));
  const report = h("a.button", { href: url("evaluation/report.html"), target: "_blank", hidden: !study.hasReport }, "Open the report");

  function job(name, label, values, afterwards) {
    const [progress, trouble] = [h("div"), notice()];
    const watch = (start) => reporting(trouble, async () => {
      control.disabled = true;
      try {
        await start();
        await follow(name, progress, signal);
        afterwards();
      } catch (error) {
        if (error.cause?.needs_classes) classes.hidden = false;
        throw error;
      } finally {
        control.disabled = false;
      }
    });
    const control = button(label, watch(() => send("POST", name, values())));
    if (study.tasks.includes(name)) watch(() => {})();
    return { control, status: [progress, trouble] };
  }

  const jobs = [
    job("transcription", "Transcribe the rest", () => ({}), refresh),
    job(
      "evaluation",
      "Evaluate the study",
      () => ({ positive: positive.value, negative: negative.value }),
      () => {
        report.hidden = false;
        refresh();
      },
    ),
  ];
  const controls = h("div.actions", {}, jobs.map((each) => each.control), report);
  return h("section", { "aria-label": "Work on the whole study" }, controls, jobs.map((each) => each.status), classes);
}
