// This part of the overview shows what the agent has been given today, and the budget.
import { byId, figures, html, number, percent, shareBar } from "./parts.js";
import { show } from "./redraw.js";
import { roughly } from "./times.js";

const sourcesShown = 5;

function budgetBar(unit, used, cap) {
  const spent = used >= cap;
  return html("div", {},
    `${number(used)} of ${number(cap)} budgeted ${unit}`, spent && html("b", {}, " · used up"),
    shareBar([[spent ? "digest" : "delivered", used], ["left", Math.max(cap - used, 0)]]));
}

export function drawSpend(spend) {
  const sources = Object.entries(spend.by_source ?? {}).sort(([, a], [, b]) => b.tokens - a.tokens).slice(0, sourcesShown);
  const capped = ["turns", "tokens"].filter((unit) => spend.budget[unit]);
  show(byId("spend-note"), sources.length ? "The costliest sources. Tokens are an estimate. " : "The agent has had no turn today. ",
    capped.length
      ? `The budget starts again in ${roughly(spend.ends_ms - Date.now())}, and never holds back people or critical alerts.`
      : "No daily budget is set in attention.json.");
  show(byId("budgets"), capped.map((unit) => budgetBar(unit, spend.budgeted[unit], spend.budget[unit])));
  byId("spend-table").hidden = !sources.length;
  show(byId("spend"), sources.map(([name, cost]) => html("tr", {},
    html("td", {}, name === "*" ? "other sources" : name),
    figures(number(cost.turns), number(cost.tokens), percent(cost.tokens, spend.total.tokens || 1)))));
}
