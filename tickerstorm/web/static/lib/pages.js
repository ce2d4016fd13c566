// Three ways to a page of a list. A page is `{items, more}`, where `more` gives the next page, or is null at the end.
// It is `partial` if the period has more posts than the service would rank, and may know the `total` of all pages.

import { addressOf } from "./address.js";
import { request } from "./api.js";

const isPartial = (response) => response.headers.has("Tickerstorm-Partial");

/** For a route that takes `offset`. One item too many is asked for, to know whether there are more. */
export async function pageByOffset(route, query, size, offset = 0) {
  const response = await request(addressOf(`/api/${route}`, { ...query, limit: size + 1, offset }));
  const found = await response.json();
  const more = found.length > size ? () => pageByOffset(route, query, size, offset + size) : null;
  return { items: found.slice(0, size), more, partial: isPartial(response) };
}

/** For a route that gives the next page's address in its `Link` header. */
export const pageByLink = (route, query, size) => linked(addressOf(`/api/${route}`, { ...query, limit: size }));

async function linked(address) {
  const response = await request(address);
  const next = response.headers.get("Link")?.match(/<(.*)>; rel="next"/)?.[1];
  const items = await response.json();
  if (next && !items.length) return linked(next); // A filter may pass nothing in a long stretch of posts.
  const total = response.headers.get("Tickerstorm-Total");
  return { items, more: next ? () => linked(next) : null, partial: isPartial(response), total: total && Number(total) };
}

/** For a list that is here whole. */
export const pageOf = (all, size) => ({ items: all.slice(0, size), more: all.length > size ? () => pageOf(all.slice(size), size) : null });
