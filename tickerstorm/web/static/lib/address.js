// The address is a view's whole state. A control only changes the address, and the view then draws what that says,
// so Back, Forward, a reload and a copied link all take the same way.

import { rememberPlace, returnToPlace, stopReturning } from "./place.js";

let onChange = () => {};

export function followAddress(listener) {
  onChange = listener;
  addEventListener("popstate", () => (listener({ opened: false }), returnToPlace()));
  returnToPlace();
}

/** A parameter's value, or "". With `allowed`, any other value counts as missing. */
export function param(name, allowed = null) {
  const value = new URLSearchParams(location.search).get(name) ?? "";
  return !allowed || Object.hasOwn(allowed, value) ? value : "";
}

/** A path with those of the parameters that have a value. Colons and commas are left readable. */
export function addressOf(path, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return query ? `${path}?${query.replaceAll("%3A", ":").replaceAll("%2C", ",")}` : path;
}

export const companyAddress = (company, params) => addressOf(`/company/${encodeURIComponent(company)}`, params);

/** `y` is where the page will be scrolled to. */
function push(address, y) {
  rememberPlace();
  stopReturning();
  history.pushState({ place: { y } }, "", address);
}

/** Changes some parameters; an empty value removes one. With `replace`, Back skips the state before. */
export function change(params, { replace = false } = {}) {
  const address = addressOf(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...params });
  if (address === location.pathname + location.search) return;
  if (replace) history.replaceState(history.state, "", address);
  else push(address, scrollY);
  onChange({ opened: false });
}

/** Goes to another address, as a link does. */
export function open(address) {
  if (new URL(address, location).href !== location.href) push(address, 0);
  onChange({ opened: true });
}
