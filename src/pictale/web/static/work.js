// Work on the whole study: its buttons, how it is going, and its reports.

import { send, url } from "./api.js";
import { button, field, fill, h, notice, reporting, valuesOf } from "./dom.js";
import { follow } from "./tasks.js";

const SIDES = { "": "Left out", positive: "Patients", negative: "Controls" };

export function workPanel(onChange, signal) {
  const jobs = Object.fromEntries(["transcription", "evaluation", "comparison"].map((name) => [name, job(name, onChange, signal)]));
  const [groups, reports] = [h("details.groups"), h("div")];
  const all = Object.values(jobs);
  let drawn = "";
  return {
    element: h("section", { "aria-label": "Work on the whole study" }, h("div.actions", {}, all.map((each) => each.control)), groups, all.map((each) => each.status), reports),
    show(study) {
      fill(jobs.transcription.control, "Transcribe the rest");
      fill(jobs.evaluation.control, study.hasModel ? "Test the model on the study" : "Evaluate the study");
      fill(jobs.comparison.control, "Compare the groups");
      fill(reports, Object.entries(study.reports).map(([kind, state]) => state !== "none" && reportLine(kind, state)));
      const latest = JSON.stringify([study.groups, study.adjustable, valuesOf(study, "label")]);
      if (latest === drawn) return;
      drawGroups(groups, study, onChange);
      jobs.evaluation.forget();
      drawn = latest;
    },
    /** `tasks` has the state of each that still has something to say. */
    watch: (tasks) => Object.entries(jobs).forEach(([name, each]) => each.watch(tasks[name])),
  };
}

function job(name, onChange, signal) {
  const [progress, trouble] = [h("div"), notice()];
  let shown;
  const start = reporting(trouble, async () => {
    await send("POST", name);
    await observe();
  });
  const control = button("", start);

  async function observe() {
    control.disabled = true;
    shown = "running";
    fill(trouble);
    await follow(name, progress, signal, true).catch((error) => fill(trouble, `The ${name} failed. ${error.message}`));
    shown = "over";
    control.disabled = false;
    if (!signal.aborted) onChange();
  }

  function watch(state) {
    if (shown === "running") return;
    if (state && (!shown || ["waiting", "running"].includes(state))) observe();
    if (!state && shown) forget();
  }

  function forget() {
    if (shown === "running") return;
    shown = undefined;
    fill(progress);
    fill(trouble);
  }

  return { control, status: [progress, trouble], watch, forget };
}

function reportLine(kind, state) {
  const link = (label) => h("a", { href: url(`reports/${kind}/report.html`), target: "_blank" }, label);
  if (state === "current") return h("p.checked", {}, `✓ The ${kind} is up to date. `, link(`Open the ${kind}`));
  return h("p.notice", {}, `The study has changed since the last ${kind}, so run it again. `, link(`Open the outdated ${kind}`));
}

function drawGroups(place, study, onChange) {
  const { positive, negative, covariates } = study.groups;
  const isChosen = positive.length > 0 && negative.length > 0;
  const sides = valuesOf(study, "label").map((name) => {
    const select = h("select", { name }, Object.entries(SIDES).map(([value, title]) => new Option(title, value)));
    return Object.assign(select, { value: positive.includes(name) ? "positive" : negative.includes(name) ? "negative" : "" });
  });
  const boxes = study.adjustable.map((name) => h("input", { type: "checkbox", name, checked: covariates.includes(name) }));
  const trouble = notice();
  const onchange = reporting(trouble, async () => {
    const on = (side) => sides.filter((each) => each.value === side).map((each) => each.name);
    const adjusted = boxes.filter((each) => each.checked).map((each) => each.name);
    await send("PUT", "groups", {}, { positive: on("positive"), negative: on("negative"), covariates: adjusted });
    await onChange();
  });
  const focused = place.contains(document.activeElement) && document.activeElement.name;
  if (!isChosen && sides.length > 1) place.open = true;
  fill(
    place,
    h("summary", {}, "Groups: ", isChosen ? `${positive.join(", ")} against ${negative.join(", ")}` : "not chosen yet"),
    h("p.quiet", {}, sides.length > 1 ? "An evaluation tells the patients from the controls. A comparison sets every diagnosis against the first control group." : "Fill in two diagnoses or more, under each visit's Details."),
    h("div.fields", { onchange }, sides.map((each) => field(each.name, each))),
    boxes.length > 0 && h("div.actions", { onchange }, "Adjust the comparison for", boxes.map((each) => h("label.check", {}, each, each.name))),
    trouble,
  );
  [...sides, ...boxes].find((each) => each.name === focused)?.focus();
}
