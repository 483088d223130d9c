// The summary: a row for each group, to sort, search and page through.
import { labelledWarnings } from "../curve/request.js";
import { printAs } from "../export/printing.js";
import { div, el } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { warningMessage } from "../ui/messages.js";
import { pager } from "../ui/pager.js";
import { table } from "../ui/table.js";
import { columnsOf, listed, orderOf, remarkOf } from "./columns.js";
import { curveAddress } from "./request.js";

/** As many as the server draws in one figure. */
const PAGE = 24;
const TYPING_PAUSE = 250;

/** @param {Dataset} dataset @param {Store} store */
export function groupList(dataset, store) {
  let typing = 0;
  const search = el("input", { className: "input", type: "search", ariaLabel: "Search the groups" });
  search.placeholder = "Group or warning";
  function find() {
    clearTimeout(typing);
    typing = 0;
    store.set({ search: search.value, from: "" });
  }
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(find, TYPING_PAUSE);
  };
  // Whatever is pressed next is about the groups that were typed.
  search.onchange = () => typing && find();
  const holder = el("div");
  const note = el("p", { className: "note", role: "status" });
  const pages = pager("Groups", PAGE, (offset) => store.set({ from: offset ? String(offset) : "" }));
  const tools = div("tools", search);
  const head = div("panel-head", el("h2", {}, "Each group’s fit"), tools);
  const node = el("section", { id: "group-list", className: "card panel" }, head, holder, pages.node, note);

  /** @param {Group[]} groups @param {State} state */
  function sortable(groups, state) {
    const [columns, order] = [columnsOf(state), orderOf(state)];
    const rows = groups.map((group) => [
      el("a", { href: curveAddress(dataset, state, group), title: String(group.level) }, String(group.level)),
      ...columns.slice(1, -1).map(({ value }) => number(value(group, 0))),
      el("span", { title: group.summary?.warnings.map(({ message }) => message).join("\n") ?? "" }, remarkOf(group)),
    ]);
    const headings = columns.map(({ title, hint }, i) => ({ title, hint, numeric: i > 0 && i < columns.length - 1 }));
    const box = table("Summary of the groups", headings, rows);
    for (const [i, cell] of box.querySelectorAll("th").entries()) {
      const { key, title } = columns[i];
      // The largest numbers and the most warnings are what one looks for first.
      const descending = key === order.key ? !order.descending : i > 0;
      const onclick = () => store.set({ sort: `${descending ? "-" : ""}${key}`, from: "" });
      if (key === order.key) cell.ariaSort = order.descending ? "descending" : "ascending";
      cell.replaceChildren(el("button", { type: "button", className: "sort", name: key, onclick }, title));
    }
    return box;
  }

  /** For a report, which can neither turn a page nor open a group. @param {Grouped} result @param {State} state */
  function inFull(result, state) {
    const all = listed(result, { ...state, search: "" });
    const notices = all.flatMap(({ level, summary }) =>
      labelledWarnings({ label: String(level), warnings: summary?.warnings ?? [] }),
    );
    return [sortable(all, state), el("div", {}, ...notices.map((notice) => warningMessage(notice)))];
  }

  /** Returns the groups on show. @param {Grouped} result @param {State} state */
  function show(result, state) {
    const found = listed(result, state);
    const last = Math.ceil(found.length / PAGE) - 1;
    const start = PAGE * Math.max(Math.min(Math.floor(Number(state.from) / PAGE) || 0, last), 0);
    const visible = found.slice(start, start + PAGE);
    const focused = [...holder.querySelectorAll("button")].findIndex((one) => one.matches(":focus"));
    const scrolled = holder.firstElementChild?.scrollLeft ?? 0;
    holder.replaceChildren(sortable(visible, state));
    holder.firstElementChild?.scrollTo(scrolled, 0);
    holder.querySelectorAll("button")[focused]?.focus();
    printAs(node, () => [head, ...node.querySelectorAll("#numbers"), ...inFull(result, state)]);
    pages.show(start, found.length);
    if (!typing) search.value = state.search ?? "";
    note.textContent = state.search
      ? `The search finds ${number(found.length)} of ${counted(result.groups.length, "group")}.`
      : "A group’s name opens its own fit, with its warnings in full.";
    return visible;
  }
  return { node, tools, show };
}
