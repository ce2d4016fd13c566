// Asks for the service's token, and remembers it once the service has accepted it.

import { saved } from "./saved.js";

/** What a header can carry, through a proxy too. */
const SENDABLE = /^[^\0-\x1f\x7f]{1,2000}$/;

let asking = null;

export function token() {
  const kept = saved.get("token", "");
  return SENDABLE.test(kept) ? kept : "";
}

/** A header holds bytes, and the service compares them with its token in UTF-8. */
export const authorization = (given) => given && { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(given))}` };

async function faultOf(given) {
  if (!SENDABLE.test(given)) return "That cannot be a token: it is empty, far too long, or has a control character.";
  const response = await fetch("/api/status", { headers: authorization(given) }).catch(() => null);
  if (!response) return "The service cannot be reached.";
  return response.ok ? null : response.status === 401 ? "That token was refused." : `The service answered ${response.status}.`;
}

/** Resolves once the user has given the right token. Nothing works without it, so Escape leaves the dialog as it is. */
export function signIn(refused) {
  asking ??= new Promise((resolve) => {
    const dialog = document.querySelector("#sign-in");
    const form = dialog.querySelector("form");
    const say = (fault) => Object.assign(dialog.querySelector(".problem"), { textContent: fault, hidden: !fault });
    say(refused ? "The token that this browser remembered was refused." : null);
    dialog.onkeydown = (event) => void (event.key === "Escape" && event.preventDefault());
    dialog.onclose = () => asking && !dialog.open && dialog.showModal(); // A phone's Back button closes it too.
    form.onsubmit = async (event) => {
      event.preventDefault();
      const given = form.elements.token.value.trim();
      const fault = await faultOf(given);
      say(fault);
      if (fault) return form.elements.token.select();
      saved.set("token", given);
      form.reset();
      asking = null;
      dialog.close();
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

/** Reloading clears the screen and ends the stream. The other tabs follow. */
export function signOut() {
  saved.set("token", "");
  location.reload();
}

addEventListener("storage", (event) => event.key === "tickerstorm.token" && !token() && location.reload());
