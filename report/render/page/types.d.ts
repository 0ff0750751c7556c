// The data that glprof puts into the page.

interface Times { meanMs: number; medianMs: number; p95Ms: number; p99Ms: number; maxMs: number }
interface Hitch { frame: number; frameMs: number; usualMs: number; cause: string; explanation: string }

interface Item {
  name: string; label: string | null; category: string;
  function: string | null; file: string | null; line: number | null;
  meanMs: number; share: number; callsPerFrame: number; estimatedShare: number;
}

interface Summary {
  file: string; source: string; gpu: string; driver: string | null; timing: string; complete: boolean;
  run: { started?: string; settings?: Record<string, string>; tags?: Record<string, string> } | null;
  frames: number; timedFrames: number; dropped: number; lostFrames: number; overheadShare: number;
  verdict: { bound: string; shares: Record<string, number> } | null;
  frameTime: (Times & { fps: number; onePercentLowFps: number; histogram: { fromMs: number; frames: number }[] }) | null;
  gpuTime: Times; categories: Record<string, Times & { share: number }>;
  hitchCount: number; hitches: Hitch[];
}

interface Detail { frame: number; frameNs: number; eventCount: number; events: number[]; stalls: number[][] }

interface Run {
  summary: Summary; tables: Record<string, Item[]>; tableSizes: Record<string, number>;
  stride: number; chart: number[]; memory: number[][];
  strings: (string | null)[]; details: Record<string, Detail>;
}

interface Column<Row> {
  title: string; value: (row: Row) => string | number;
  show?: (row: Row) => Node | string;
}

interface Change {
  name: string; title?: string; verdict?: string;
  label?: string | null; function?: string | null; status?: string; significant?: boolean;
  baseMs: number; newMs: number; change: number | null; low: number | null; high: number | null;
}

interface Diff {
  verdict: string; threshold: number; base: { runs: number }; new: { runs: number };
  metrics: Change[]; culprits: Record<string, Change[]>; notes: string[];
}

interface Point {
  date: string; tags: Record<string, string> | null; driver: string | null;
  gpu: number | null; median: number | null; p99: number | null;
}
interface Finding { title: string; change: number; before: Point; after: Point }
interface Series { title: string; gpu: string; points: Point[]; steps: Finding[]; creeps: Finding[] }

interface PageData { runs: Run[]; diff?: Diff; history?: { series: Series[] } }

declare const Dygraph: typeof import("dygraphs").default;
