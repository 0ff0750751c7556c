// Where the CPU's time goes.

import { go, viewed } from "./address.js";
import { card, element, note, region, shareBar, swatch, toggle } from "./dom.js";
import { figuresOf } from "./figures.js";
import { flameGraph } from "./flame.js";
import { ms, percent } from "./format.js";
import { cpuOf } from "./samples.js";
import { selectionOf } from "./selection.js";
import { sortableTable } from "./table.js";

const MOST_OWNERS = 8;

/** @param {string} title @param {CpuShare[]} shares */
function shareTable(title, shares) {
  return shares.length > 0 && sortableTable(title, [
    { title, value: ({ name, kind }) => `${name}${kind === "program" ? ", the program itself" : ""}` },
    { title: "ms a frame", value: (share) => share.meanMs, show: (share) => `~${ms(share.meanMs)}` },
    { title: "95% interval", value: (share) => share.highMs, show: (share) => `${ms(share.lowMs)}–${ms(share.highMs)}` },
    { title: "share", value: (share) => share.share, show: (share) => shareBar(share.share, "render") },
  ], shares.slice(0, MOST_OWNERS));
}

/** @param {Run} run */
export function cpuCard(run) {
  const sleeps = () => viewed("asleep") !== null;
  const legend = [["own", "program"], ["library", "libraries"], ["driver", "GL driver"], ["profiler", "glprof"]].map(([colour, text]) => swatch(colour, text));
  return card("Where the CPU time goes", [...legend, toggle("With sleep", ["asleep"], sleeps, () => go({ asleep: sleeps() ? null : 1 }, { slight: true }))],
    region("cpu", ["frames", "asleep"], () => {
      const [cpu, frames] = [cpuOf(run), figuresOf(run).playFrames];
      if (cpu === null) return [note("These frames have no samples.")];
      return [
        element("div", { class: "pair" }, shareTable("whose code", cpu.owners), shareTable("the driver, by entry point", cpu.entryPoints)),
        flameGraph(run, selectionOf(run).hasFrame, { sleeps: sleeps(), frames, name: "stack" }),
        cpu.notUnwoundShare !== undefined && cpu.notUnwoundShare > 0.005 && note(`The callers of ${percent(cpu.notUnwoundShare)} are unknown, as that code could not be unwound.`),
      ];
    }));
}
