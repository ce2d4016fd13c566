// The service's own names, as a person reads them.

export const SOURCES = { news: "News", edgar: "SEC filings", halts: "Trading halts", tickertick: "TickerTick", bluesky: "Bluesky", x: "X", plain: "Files", demo: "Made up" };

export const sourceName = (source) => (Object.hasOwn(SOURCES, source) ? SOURCES[source] : source);

export const spaced = (name) => name.replaceAll(/[-_]/g, " ");

export const titled = (name) => spaced(name).replace(/^ipo$|^./, (start) => start.toUpperCase());

export const KINDS = {
  market: "Talk of the share: its price, trades and forecasts",
  business: "News of the business: results, products, deals and people",
  consumer: "A customer's own experience of a product or service",
  advert: "An advert or a promotion",
};
