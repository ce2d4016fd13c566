// Whether a view is of the watchlist or of the whole market: `show` in the address.

import { change, param } from "../lib/address.js";
import { choice } from "../lib/widgets.js";
import { watchlist } from "./watchlist.js";

const SCOPES = { watchlist: "Watchlist", all: "All" };

/** `usual` holds while the address does not say. */
export const scopeOf = (usual = watchlist().size ? "watchlist" : "all") => param("show", SCOPES) || usual;

/** A route's parameters for a scope, or null for an empty watchlist. */
export const queryOfScope = (scope) => (scope === "all" ? {} : watchlist().size ? { watchlist: true } : null);

export const scopeChoice = (label, cleared = {}) => choice(label, SCOPES, (show) => change({ show, ...cleared }));
