// Takes a page off the screen when its session may have ended. The server then decides: the page again, or signing in.
import { ROOT } from "./lib/api.js";
import { signedOut } from "./lib/signed-out.js";

const hide = () => {
  document.documentElement.hidden = true;
};

function askAgain() {
  hide();
  location.reload();
}

// Hidden as it is left, since the back/forward cache may paint a page before any script runs.
addEventListener("pagehide", (event) => event.persisted && hide());
addEventListener("pageshow", (event) => event.persisted && askAgain());
signedOut.addEventListener("message", askAgain);

// A session also ends with its week, or with the token.
document.addEventListener("visibilitychange", async () => {
  if (document.hidden) return;
  const reply = await fetch(`${ROOT}/`, { method: "HEAD" }).catch(() => null);
  if (reply?.status === 401) askAgain();
});
