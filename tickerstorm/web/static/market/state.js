// What the page knows of the market.

export const market = {
  /** Each company's newest update. */
  board: new Map(),
  /** Rises whenever the store's alerts may have changed. */
  alertsVersion: 0,
  /** How many updates have come, any of which may have brought a story. */
  updates: 0,
  /** As /api/choices gives them, and a text that changes with the watchlist, the rules and the mutes. */
  choices: { watchlist: [], rules: [], mutes: [], brief_at: null, asked: true },
  choicesVersion: "",
  /** How many choices this page has made. Lists show their effect at once, whatever is being read. */
  ownChanges: 0,
  setup: null,
  status: null,
  /** Whether a whole board has arrived. */
  ready: false,
  /** Why the connection is down, if it is. */
  lost: null,
};

/** The clock's time for a live store, else that of its newest post. It stands still while the store is away. */
export const now = () => (market.status?.now ? Date.parse(market.status.now) : Date.now());

/** Why nothing new can be read, or null. */
export const outage = () => market.lost ?? market.status?.store_problem ?? null;

export const DOUBTS = {
  thin: "Too little recent evidence to rely on",
  stale: "No post for a long while",
};

export const doubtOf = (update, at = now()) => (update.staleAt <= at ? "stale" : update.thin ? "thin" : "");

/** Changes when these companies' figures do, and every few minutes, as a period that ends now moves on. */
export function versionOf(...companies) {
  const versions = companies.map((company) => market.board.get(company)).map((update) => `${update?.epoch}-${update?.seq}`);
  return `${versions} ${Math.floor(now() / 300_000)}`;
}
