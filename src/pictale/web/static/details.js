// The form for what is filled in later. Only the fields that were changed are sent.

import { send } from "./api.js";
import { button, field, h, notice, reporting, suggestions, valuesOf } from "./dom.js";

const ANOTHER = "\n";

/** `onClose` is given the changes that would undo it, if anything was saved. */
export function editDetails(title, { details, recordings }, study, onClose) {
  const input = (name, more) => h("input", { name, value: details[name], autocomplete: "off", ...more });
  const choice = (name, usual, ...more) => {
    const options = [...new Set([...valuesOf(study, name), ...usual])].map((value) => new Option(value));
    return Object.assign(h("select", { name }, new Option("Not known", ""), options, more), { value: details[name] });
  };
  const usualLabels = valuesOf(study, "label").length < 2 ? ["NC", "MCI", "AD"] : [];
  const controls = {
    Participant: input("participant", { required: true }),
    Visit: input("visit"),
    Diagnosis: choice("label", usualLabels, new Option("Another…", ANOTHER)),
    MMSE: input("mmse", { inputmode: "numeric" }),
    Sex: choice("sex", ["F", "M"]),
    Age: input("age", { inputmode: "decimal" }),
    "Years of education": input("education", { inputmode: "decimal" }),
    Examiner: input("examiner"),
    Device: input("device"),
  };
  const another = h("input", { autocomplete: "off" });
  const anotherField = Object.assign(field("The new diagnosis", another), { hidden: true });
  controls.Diagnosis.onchange = () => {
    another.required = controls.Diagnosis.value === ANOTHER;
    anotherField.hidden = !another.required;
  };
  const trouble = notice();
  let undo = null;
  const save = reporting(trouble, async (event) => {
    event.preventDefault();
    const changed = Object.values(controls).filter(({ name, value }) => value !== details[name]);
    const changes = changed.map(({ name, value }) => [name, { was: details[name], now: value === ANOTHER ? another.value : value, is_new: value === ANOTHER }]);
    if (changes.length) undo = await send("PATCH", `recordings/${recordings[0].key}/details`, {}, Object.fromEntries(changes));
    dialog.close();
  });
  const form = h(
    "form",
    { onsubmit: save, oninput: () => trouble.replaceChildren() },
    h("h2", {}, title),
    h("div.pairs", {}, Object.entries(controls).map(([label, control]) => [field(label, control), control.name === "label" && anotherField])),
    trouble,
    h("div.actions", {}, h("button.primary", {}, "Save"), button("Cancel", () => dialog.close())),
    [controls.Participant, controls.Examiner, controls.Device].map((each) => suggestions(each, valuesOf(study, each.name))),
  );
  const onclose = () => {
    dialog.remove();
    onClose(undo);
  };
  const dialog = h("dialog", { "aria-label": `Details of ${title}`, onclose }, form);
  document.querySelector("main").append(dialog);
  dialog.showModal();
  controls.Diagnosis.focus();
}
