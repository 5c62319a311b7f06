// Numbers and messages as the page words them.

const grouped = new Intl.NumberFormat("en");

/** @param {number} value */
export function number(value) {
  return grouped.format(value);
}

/** "1 row", "2,000 rows". @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounding never makes a share look impossible or certain. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${Math.round(100 * share)}%`;
}

/** @param {number} bytes */
export function megabytes(bytes) {
  return `${number(Number((bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)))} MB`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return counted(Math.max(5, 5 * Math.round(seconds / 5)), "second");
  return seconds < 5400 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour");
}

/** @param {string} timestamp */
export function date(timestamp) {
  return new Date(timestamp).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

/** Leaves eGFR, pH, β-blocker and labs.csv as they are. @param {string} text */
export function capitalised(text) {
  return text.replace(/^[a-zà-þ](?!\p{L}*\p{Lu}|\S*\.\p{L})/u, (letter) => letter.toUpperCase());
}

/** The module and the server write clauses. @param {string} clause */
export function sentence(clause) {
  return capitalised(clause) + (/[.?!]$/.test(clause) ? "" : ".");
}

/** @param {import("#types").Statement} statement */
export function statementInWords({ value, per, odds_ratio: ratio, class: outcome, source }) {
  const step = { sd: "standard deviation", order: `step of ${value}`, 1: "unit" }[per?.toLowerCase() ?? ""] ?? per;
  const what =
    ratio === undefined ? `risk rises along ${value}` : `odds ratio ${ratio} ${per ? `per ${step}` : `for ${value}`}`;
  return [what, outcome && `of “${outcome}”`, source && `(${source})`].filter(Boolean).join(" ");
}
