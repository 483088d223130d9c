// The reading on a page that fits. A change opens the same fit of the new reading, as a step that Back undoes.
import { find } from "../lib/dom.js";
import { Latest } from "../lib/latest.js";
import { address } from "../lib/store.js";
import { carriedOver } from "./carry.js";
import { showReading } from "./line.js";
import { clearRefusals, readAgain, refusalMessage } from "./options.js";

// A change that was made in the line leads back to it. The store is about to drop these from the address.
const [AT_LINE, IN_DETAILS] = ["#reading", "#findings"];
const arrival = location.hash;

/** Shows the line, and returns the way to another reading. @param {Dataset} dataset @param {Store} store */
export function readingBesideFit(dataset, store) {
  const [main, line] = [find("#workspace"), find("#reading")];
  const latest = new Latest(reportError);

  /** @type {import("./options.js").Reread} */
  function reread(options, refuse, rows) {
    const returnTo = line.querySelector("#findings:not([hidden])") ? IN_DETAILS : AT_LINE;
    clearRefusals();
    main.ariaBusy = "true";
    latest.run(async (signal) => {
      try {
        const next = await readAgain(dataset, options, signal, rows);
        const state = carriedOver(store.page, store.state, dataset, next) ?? { data: next.id };
        location.assign(address(store.page, state) + returnTo);
      } catch (error) {
        signal.throwIfAborted();
        refuse(refusalMessage(error));
        main.ariaBusy = "false";
      }
    });
  }

  showReading(dataset, reread, arrival === IN_DETAILS);
  if ([AT_LINE, IN_DETAILS].includes(arrival)) line.focus({ preventScroll: true });
  // Back may restore the page as it was left, in the middle of a change.
  addEventListener("pageshow", (event) => event.persisted && store.set({}));
  return reread;
}
