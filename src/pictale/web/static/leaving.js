// Asks before unsaved work is left behind.

let isUnsaved = () => false;

export function guardLeaving(check, signal) {
  isUnsaved = check;
  signal.addEventListener("abort", () => (isUnsaved = () => false));
}

export const mayLeave = () => !isUnsaved() || confirm("Leave without saving?");

addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
