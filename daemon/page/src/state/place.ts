// The checkout that the page is working in. Each tab has its own, and a new tab starts with the latest.

import { Store } from "./store";

export const place = new Store(sessionStorage.getItem("folder") ?? localStorage.getItem("folder") ?? "");

sessionStorage.setItem("folder", place.value);
place.subscribe((folder) => {
  for (const storage of [sessionStorage, localStorage]) storage.setItem("folder", folder);
});
