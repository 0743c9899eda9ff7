// Before a visit: who it is, that they consented, what they will see, and whether they can be heard.

import { get, url } from "./api.js";
import { address, button, counted, field, fill, h, heading, notice, reporting, suggestions, valuesOf } from "./dom.js";
import { release } from "./leaving.js";
import { Meter } from "./levels.js";
import { recall, remember } from "./memory.js";
import { microphoneOptions, openMicrophone } from "./microphone.js";
import { flush } from "./outbox.js";

const FAULTS = { silence: "Nothing can be heard. Check the microphone.", clipping: "Too loud. Move the microphone further away." };

export async function setupScreen(root, given, signal) {
  const [study, protocol] = await Promise.all([get("study"), get("protocol")]);
  if (study.readOnly) throw new Error(`${study.readOnly}.`);
  const [trouble, past, shown] = [notice(), h("div", { role: "status" }), h("div")];
  const text = (name, more) => h("input", { name, maxlength: 40, autocomplete: "off", ...more });
  const nameOf = (code) => protocol.languages.find((each) => each.code === code)?.name.split(" (")[0] ?? code;
  const participant = text("participant", { required: true, placeholder: "A code, not a name", value: given.participant, oninput: () => (lookingUp = lookUp()) });
  const visit = text("visit", { placeholder: "2, or 2027-01-31", value: given.visit, oninput: () => (isVisitTyped = true) });
  const examiner = text("examiner", { required: true, placeholder: "Your code or initials", value: recall("examiner") });
  const earlier = text("earlier", { value: "1" });
  const earlierField = Object.assign(field("Call their earlier visit", earlier), { hidden: true });
  const language = h("select", { name: "language", onchange: () => preview() }, protocol.languages.map((each) => new Option(each.name, each.tag)));
  let lookingUp;
  let isVisitTyped = "visit" in given;
  let resumed = isVisitTyped && [given.participant, given.visit].join(); // Staff have said so already.

  const preview = reporting(trouble, async () => {
    const tag = language.value;
    fill(shown);
    const pictures = await get("pictures", { language: tag });
    if (tag === language.value) fill(shown, contents(pictures, protocol, tag));
  });

  function speak(code) {
    const chosen = protocol.languages.find((each) => each.tag === language.value);
    const own = protocol.languages.find((each) => each.code === code);
    if (!own || chosen.code === code) return;
    language.value = own.tag;
    preview();
  }

  const lookUp = reporting(trouble, async () => {
    const asked = participant.value;
    const { visits, next } = await get("history", { participant: asked });
    if (asked !== participant.value) return;
    if (!isVisitTyped) visit.value = asked ? next : "";
    speak(visits.at(-1)?.languages[0]);
    earlierField.hidden = !visits.some((each) => !each.visit);
    const line = (each) => {
      const title = each.visit ? `Visit ${each.visit}` : "A visit without a number";
      const resume = button("Go on with it", () => {
        [visit.value, isVisitTyped] = [each.visit, true];
        resumed = [participant.value, each.visit].join();
        speak(each.languages[0]);
      }, "button.link");
      resume.ariaLabel = `Go on with it: ${title}`;
      return h("li", {}, [`${title}: ${counted(each.recordings, "recording")}`, ...each.languages.map(nameOf)].join(", "), ". ", resume);
    };
    const isNew = asked.trim() && !visits.length;
    fill(past, isNew && h("p.quiet", {}, "This is a new participant."), visits.length > 0 && h("div.checked", {}, "They have been here before.", h("ul", {}, visits.map(line))));
  });

  const begin = (sitting) => reporting(trouble, async () => {
    await flush();
    await get("pictures", sitting);
    const { steps } = await get("visit", sitting);
    remember("examiner", sitting.examiner);
    document.documentElement.requestFullscreen?.().catch(() => {});
    release(address("picture", { ...sitting, step: Math.max(steps.findIndex((each) => !each.chosen || each.broken_off), 0) }));
  });

  const onsubmit = reporting(trouble, async (event) => {
    event.preventDefault();
    await lookingUp; // Or the visit that is offered could still be another person's.
    const sitting = Object.fromEntries(new FormData(form));
    const begun = (await get("history", sitting)).visits.find((each) => each.is_asked);
    if (!begun) return begin(sitting)();
    const { code } = protocol.languages.find((each) => each.tag === sitting.language);
    const own = protocol.languages.find((each) => each.code === begun.languages[0]);
    const isSame = !begun.languages.length || begun.languages.includes(code);
    if (isSame && resumed === [sitting.participant, sitting.visit].join()) return begin(sitting)();
    const inLanguage = isSame ? "" : `, in ${nameOf(begun.languages[0])}`;
    const choices = isSame
      ? button("Continue that visit", begin(sitting))
      : [
          own && button(`Continue it in ${nameOf(own.code)}`, begin({ ...sitting, language: own.tag })),
          button(`Add pictures in ${nameOf(code)} to it`, begin({ ...sitting, bilingual: true })),
        ];
    const had = `${sitting.participant} already has ${counted(begun.recordings, "recording")} at this visit${inLanguage}.`;
    fill(trouble, h("p", {}, `${had} If this is someone else, or a new visit, change it above.`), h("div.actions", {}, choices));
  });

  const form = h(
    "form",
    { onsubmit, oninput: () => fill(trouble) },
    h("h2", {}, "1. Who is it?"),
    h("div.fields", {}, field("Participant", participant), field("Visit", visit), field("Language", language)),
    past,
    h("div.fields", {}, field("Examiner", examiner), earlierField),
    h("label.check", {}, h("input", { type: "checkbox", name: "consent", value: "yes", required: true }), "The participant has consented to being recorded"),
    h("h2", {}, "2. What will they see?"),
    shown,
    h("h2", {}, "3. Can they be heard?"),
    microphoneTest(signal),
    h("h2", {}, "4. Turn the screen to them"),
    h("p.quiet", {}, "To skip a picture, use files from elsewhere or end the visit, press and hold the button at the top right of their screen."),
    trouble,
    h("button.primary.large", {}, "Begin the visit"),
    suggestions(participant, valuesOf(study, "participant")),
    suggestions(examiner, valuesOf(study, "examiner")),
  );
  root.className = "narrow";
  fill(root, heading("Record a visit"), form);
  participant.focus();
  await preview();
  if (given.participant) await lookUp();
}

function contents({ pictures, are_demos, ignored }, { languages, least_seconds, most_seconds }, language) {
  const { wording, instructions } = languages.find((each) => each.tag === language);
  const figure = (picture) =>
    h("figure", {}, h("img", { src: url("picture", { picture, language }), alt: `Picture ${picture}` }), h("figcaption", {}, picture, instructions[picture] && `: “${instructions[picture]}”`));
  const times = [least_seconds > 0 && `Before ${least_seconds} s they are asked once for more.`, most_seconds < 3600 && `A recording ends after ${most_seconds} s.`];
  return [
    are_demos && notice("The study has no pictures for this language, so the demo's will be shown. They are not validated test pictures. Put your own in the study's pictures folder."),
    ignored.length > 0 && notice(`These cannot be shown, so save them as PNG or JPEG: ${ignored.join(", ")}.`),
    h("div.thumbnails", {}, pictures.map(figure)),
    h("p", { lang: language, dir: "auto" }, `“${wording.instruction}”`),
    h("p.quiet", {}, times.filter(Boolean).join(" ")),
  ];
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
      const text = FAULTS[fault] ?? (meter.hasHeard ? "✓ The microphone hears well." : "Ask them to say a sentence.");
      if (verdict.textContent !== text) fill(verdict, text).className = fault ? "bad" : "good";
    };
    remember("microphone", device.value);
    await openMicrophone(device.value, onBlock, AbortSignal.any([signal, test.signal]));
    fill(gauge, meter.element);
    await list();
  });
  const device = h("select", { onchange: start });
  async function list() {
    fill(device, await microphoneOptions()).value = recall("microphone") ?? "";
    if (!device.value) remember("microphone", (device.value = ""));
  }
  list();
  return [h("div.fields", {}, field("Microphone", device), button("Test the microphone", start)), gauge, verdict, trouble];
}
