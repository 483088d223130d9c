// Plotly has no axis for elapsed times, so their ticks are chosen again whenever the range changes.
import { roundStep, timeText } from "../lib/times.js";

/** @param {Attributes} axis @param {number} most */
function ticksOf({ range }, most) {
  const [low, high] = [Math.min(...range), Math.max(...range)];
  const step = roundStep((high - low) / most);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  const tickvals = Array.from({ length: count }, (_, k) => Number(((first + k) * step).toFixed(3)));
  // Alone, 00:12 would be taken for 12 seconds.
  const full = step < 60 || Math.max(-low, high) < 3600;
  return { tickvals, ticktext: tickvals.map((value) => timeText(value, 3, full)) };
}

/** What must change in a layout as it is drawn, for `Plotly.relayout`. @param {Attributes} layout */
export function timeTicks(layout) {
  /** @type {string[]} */
  const names = layout.meta?.time_axes ?? [];
  return names.flatMap((name) => {
    const axis = layout[name];
    if (!axis?.range || axis.type === "log") return [];
    const [from, to] = axis.domain ?? [0, 1];
    const room = (to - from) * (name.startsWith("x") ? layout.width / 80 : layout.height / 45);
    const ticks = ticksOf(axis, Math.min(Math.max(room, 2.5), 9));
    if (String(ticks.ticktext) === String(axis.ticktext)) return [];
    return Object.entries(ticks).map(([key, value]) => [`${name}.${key}`, value]);
  });
}

/** Plotly gives 1,012.8 a comma and 1013 none, which shows on an axis short enough to have both. @param {Attributes} layout */
export const commaTicks = (layout) =>
  Object.entries(layout).flatMap(([name, axis]) => {
    if (!/^[xy]axis\d*$/.test(name) || !axis.range || axis.type === "log") return [];
    const [low, high] = [Math.min(...axis.range), Math.max(...axis.range)];
    const mixed = Math.max(-low, high) >= 1000 && high - low <= 5;
    return mixed === Boolean(axis.separatethousands) ? [] : [[`${name}.separatethousands`, mixed]];
  });
