// Carries word from the sign-in page to this browser's other tabs.
import { ROOT } from "./api.js";

export const signedOut = new BroadcastChannel(`batten signed out ${ROOT}`);
