// Before a visit: who it is, that they consented, and whether the microphone hears them.

import { get } from "./api.js";
import { address, button, counted, field, fill, h, heading, notice, reporting } from "./dom.js";
import { Meter } from "./levels.js";
import { microphones, openMicrophone } from "./microphone.js";
import { sittingOf, WORDING } from "./wording.js";

export function setupScreen(root, _, signal) {
  const trouble = notice();
  const text = (name, more) => h("input", { name, maxlength: 40, autocomplete: "off", ...more });
  const languages = Object.entries(WORDING).map(([value, { name }]) => h("option", { value }, name));

  function begin(values, step) {
    document.documentElement.requestFullscreen?.().catch(() => {});
    location.hash = address("picture", { ...values, step });
  }

  const onsubmit = reporting(trouble, async (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(form));
    const steps = await get("visit", sittingOf(values));
    const done = steps.filter((each) => each.chosen).length;
    if (!done) return begin(values, 0);
    const next = Math.max(steps.findIndex((each) => !each.chosen || each.unfinished.includes(each.chosen)), 0);
    fill(
      trouble,
      h("p", {}, `${values.participant} already has ${counted(done, "recording")} at this visit. If this is someone else, or a new visit, change it above.`),
      button("Continue that visit", () => begin(values, next)),
    );
  });

  const form = h(
    "form",
    { onsubmit, oninput: () => fill(trouble) },
    h("h2", {}, "1. Who is it?"),
    h(
      "div.fields",
      {},
      field("Participant", text("participant", { required: true, placeholder: "A code, not a name" })),
      field("Visit", text("visit", { placeholder: "2, or 2027-01-31" })),
      field("Language", h("select", { name: "wording" }, languages)),
    ),
    h("p.quiet", {}, "The visit may stay empty if no one comes back. The diagnosis can be filled in later."),
    h("label.check", {}, h("input", { type: "checkbox", name: "consent", value: "yes", required: true }), "The participant has consented to being recorded"),
    h("h2", {}, "2. Can they be heard?"),
    microphoneTest(signal),
    h("h2", {}, "3. Turn the screen to them"),
    h("p.quiet", {}, "Each picture is shown in turn. If the visit was recorded elsewhere, drop each file on its picture."),
    trouble,
    h("button.primary.large", {}, "Begin the visit"),
  );
  root.className = "narrow";
  fill(root, heading("Record a visit"), form);
  form.elements.participant.focus();
}

function microphoneTest(signal) {
  let test = new AbortController();
  const [trouble, gauge, verdict] = [notice(), h("div.gauge"), h("p", { role: "status" })];
  const start = reporting(trouble, async () => {
    test.abort();
    test = new AbortController();
    const meter = new Meter("Sound level");
    const onBlock = (block, rate) => {
      const fault = meter.hear(block, rate);
      const text = WORDING.en[fault] ?? (meter.hasHeard ? "✓ The microphone hears well." : "Ask them to say a sentence.");
      if (verdict.textContent !== text) fill(verdict, text).className = fault ? "bad" : "good";
    };
    await openMicrophone(device.value, onBlock, AbortSignal.any([signal, test.signal]));
    fill(gauge, meter.element);
    if (!device.length) fill(device, (await microphones()).map((each) => h("option", { value: each.deviceId }, each.label)));
    choice.hidden = false;
  });
  const device = h("select", { name: "device", onchange: start });
  const choice = Object.assign(field("Microphone", device), { hidden: true });
  return [h("div.fields", {}, button("Test the microphone", start), choice), gauge, verdict, trouble];
}
