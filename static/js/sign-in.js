// Whoever sees this page has no session, so nothing of an earlier one may stay in the browser.
import { signedOut } from "./lib/signed-out.js";
import { forgetFits } from "./lib/tabs.js";

forgetFits();
signedOut.postMessage(null);

// Back must not bring the token back into its field.
addEventListener("pagehide", () => document.querySelector("form")?.reset());
addEventListener("pageshow", (event) => event.persisted && location.reload());
