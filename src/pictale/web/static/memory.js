// What one tab remembers through a reload. It goes with the tab.

import { STUDY } from "./api.js";

export const recall = (name) => JSON.parse(sessionStorage.getItem(`${STUDY} ${name}`));

export const remember = (name, value) => sessionStorage.setItem(`${STUDY} ${name}`, JSON.stringify(value));
