// The words of a transcript as buttons, turn by turn, and the box in which one is retyped.

import { button, clock, fill, h } from "./dom.js";

const NAMES = { participant: "Participant", interviewer: "Interviewer" };

/** `act` runs a command by its name, on a turn's word. Only the word at the cursor is a stop for the Tab key. */
export function drawTurns(place, transcript, act, playFlag) {
  const { flags } = transcript;
  const marks = [
    ...transcript.pauses.map(({ start, end }) => ({ start, isPause: true, element: h("span.pause", { title: "A pause" }, `${(end - start).toFixed(1)} s`) })),
    // A flag's place shows even where it has no words.
    ...flags.map((flag, index) => ({ start: flag.start - 0.05, element: h("button.flag", { tabindex: -1, onclick: () => playFlag(flag) }, `⚑ ${index + 1}`) })),
  ].sort((a, b) => b.start - a.start);

  function marksBefore(start, speaker) {
    const passed = [];
    while (start !== null && marks.at(-1)?.start < start) passed.push(marks.pop());
    return passed.filter((each) => speaker === "participant" || !each.isPause).map((each) => each.element);
  }

  function wordButton(turn, word) {
    const isFlagged = word.start !== null && flags.some((flag) => flag.start < word.end && word.start < flag.end);
    const onclick = (event) => act(event.detail > 1 ? "edit" : "hear", turn, word);
    return h(`button.word${isFlagged ? ".flagged" : ""}`, { tabindex: -1, onclick }, word.text);
  }

  function row(turn, index, { length }) {
    const { speaker, start, words } = turn;
    const who = button(NAMES[speaker], () => act("speaker", turn), "button.speaker");
    Object.assign(who, { tabIndex: -1, ariaLabel: `${NAMES[speaker]}: change the speaker` });
    const said = words.map((word) => [marksBefore(word.start, speaker), wordButton(turn, word)]);
    const blank = h("button.word.blank", { tabindex: -1, onclick: () => act("edit", turn) }, "Add words");
    const rest = marksBefore(index + 1 < length ? turn.end : Infinity, null);
    const time = start !== null && h("span.quiet", {}, clock(start));
    return h(`div.turn.${speaker}`, {}, h("div", { lang: "en" }, who, time), h("p", {}, said.length ? said : blank, rest));
  }

  fill(place, transcript.turns.map(row));
}

export const wordAt = (place, { turn, word }) => place.children[turn].querySelectorAll(".word")[word];

/** Marks the word at the cursor, and returns its button. */
export function markCursor(place, cursor) {
  for (const each of place.querySelectorAll("[aria-current]")) Object.assign(each, { ariaCurrent: null, tabIndex: -1 });
  return Object.assign(wordAt(place, cursor), { ariaCurrent: "true", tabIndex: 0 });
}

/** Enter, or leaving the box, keeps what was typed. Escape does not. */
export function retype(word, text, onDone) {
  let isOver = false;
  function end(typed = box.value) {
    if (isOver) return;
    isOver = true;
    onDone(typed);
  }
  function onkeydown(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    end(event.key === "Enter" ? box.value : text);
  }
  // It stays open while the window is left, or is asked whether to reload.
  const onblur = () => document.activeElement !== box && end();
  const box = h("input.word", { value: text, "aria-label": "The words", autocapitalize: "off", onkeydown, onblur });
  word.replaceWith(box);
  box.focus();
  box.select();
  return { close: end, isChanged: () => box.value !== text };
}
