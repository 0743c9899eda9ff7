// The form for what is filled in later. Only the fields that were changed are sent.

import { send } from "./api.js";
import { button, field, h, notice, reporting } from "./dom.js";

const LABELS = {
  participant: "Participant",
  visit: "Visit",
  label: "Diagnosis",
  mmse: "MMSE",
  sex: "Sex",
  age: "Age",
  education: "Years of education",
};

export function editDetails(title, { details, recordings }, onClose) {
  const inputs = Object.keys(LABELS).map((name) => h("input", { name, value: details[name], autocomplete: "off" }));
  const trouble = notice();
  const save = reporting(trouble, async (event) => {
    event.preventDefault();
    const changed = inputs.filter((input) => input.value !== details[input.name]);
    const changes = changed.map(({ name, value }) => [name, { was: details[name], now: value }]);
    if (changes.length) await send("PATCH", `recordings/${recordings[0].key}/details`, {}, Object.fromEntries(changes));
    dialog.close();
  });
  const form = h(
    "form",
    { onsubmit: save },
    h("h2", {}, title),
    h("div.pairs", {}, inputs.map((input) => field(LABELS[input.name], input))),
    trouble,
    h("div.actions", {}, h("button.primary", {}, "Save"), button("Cancel", () => dialog.close())),
  );
  const onclose = () => {
    dialog.remove();
    onClose();
  };
  const dialog = h("dialog", { "aria-label": `Details of ${title}`, onclose }, form);
  document.querySelector("main").append(dialog);
  dialog.showModal();
  form.elements.label.focus();
}
