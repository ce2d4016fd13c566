// All alerts, and the rules that fire them.

import { change, param } from "../lib/address.js";
import { h, redraw } from "../lib/dom.js";
import { chip, panel } from "../lib/widgets.js";
import { queryOfScope, scopeChoice, scopeOf } from "../market/scope.js";
import { market } from "../market/state.js";
import { companyPicker } from "../parts/company-picker.js";
import { periodControl } from "../parts/period-control.js";
import { chosenPeriod } from "../parts/period.js";
import { rulesPanel } from "../rules/panel.js";
import { alertList } from "./list.js";
import { notificationSwitch } from "./notifications.js";

const PAGE = 30;

export function alertsView() {
  const [alerts, rules, picked, control] = [alertList(PAGE, false), rulesPanel(), h("span.chips"), periodControl("all")];
  const scope = scopeChoice("Whose alerts", { company: "" });
  const picker = companyPicker("One company", (company) => change({ company, show: "" }));

  function refresh() {
    const [company, period] = [param("company"), chosenPeriod("all")];
    scope.set(company ? null : scopeOf("all"));
    control.refresh();
    redraw(picked, company, () => company && chip(company, () => change({ company: "" })));
    const whose = company ? { company } : queryOfScope(scopeOf("all"));
    alerts.refresh({ whose, period: (period.since !== "all" || period.until) && period }, `${market.alertsVersion} ${market.choicesVersion}`);
    rules.refresh();
  }

  const list = panel("Alerts", [h(".filters", control.element), alerts.element], picked, picker, scope, notificationSwitch());
  return { title: "Alerts", element: h(".split.narrow.alerts-page", h("h1.unseen", "Alerts"), list, rules.element), refresh };
}
