// Builds elements. Whatever a user wrote goes in as text, never as markup.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and what is false or empty is skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const address = (screen, values = {}) => `#${screen}?${new URLSearchParams(values)}`;

export const button = (label, onclick, tag = "button") => h(tag, { type: "button", onclick }, label);

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** A place for a warning, which takes no room while it is empty. */
export const notice = (...content) => h("div.notice", { role: "alert" }, content);

export function heading(title, ...beside) {
  const back = h("a.kicker", { href: "#" }, "← The study");
  return h("header", {}, h("div", {}, back, h("h1", {}, title)), h("div.actions", {}, beside));
}

/** `action`, with its failure told in `place`. */
export const reporting = (place, action) => async (event) => {
  fill(place);
  try {
    await action(event);
  } catch (error) {
    fill(place, error.message);
  }
};

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export const visitTitle = (person, visit) => (visit ? `${person}, visit ${visit}` : person);

/** The values that a study already has, for a field to offer. */
export const valuesOf = (study, name) =>
  [...new Set(study.visits.map((visit) => visit.details[name]).filter(Boolean))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

/** Has a text field suggest some values. Put what it returns anywhere in the form. */
export function suggestions(input, values) {
  input.setAttribute("list", `all-${input.name}`);
  return h("datalist", { id: `all-${input.name}` }, values.map((value) => new Option(value)));
}
