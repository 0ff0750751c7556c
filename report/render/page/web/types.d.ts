// The data that glprof puts into the page.

interface Times { meanMs: number; medianMs: number | null; p95Ms: number | null; p99Ms: number | null }
interface Hitch { frame: number; frameMs: number; usualMs: number; explanation: string }

interface Span { first: number; last: number }

type Numbers = number | number[];
interface Costs { unitNs: number; timed: Numbers; estimated: Numbers; calls: Numbers; samples: Numbers }
interface Item {
  name: string; title: string; label: string | null; category: string;
  function: string | null; file: string | null; line: number | null;
  meanMs: number; lowMs: number; highMs: number; share: number; place?: number; estimatedShare: number;
  callsPerFrame: number; verticesPerFrame?: number | null; totalMs?: number;
  peakFrame?: number | null; costs?: Costs; isUntimed?: boolean;
}
interface Table { items: Item[]; counting: number; size: number; unexplainedMs: number | null; countsExact: boolean }
interface CpuShare { name: string; kind?: string; meanMs: number; lowMs: number; highMs: number; share: number }

interface Figures {
  playFrames: number; hitchCount: number;
  frameTime: (Times & { fps: number; onePercentLowFps: number | null; histogram: { fromMs: number; frames: number }[] }) | null;
  gpuTime: Times & { atMost: boolean };
  categories: Record<string, Times & { share: number }>;
}

interface Finding {
  evidence: string; speed: string; limit: string; advice: string[]; confidence: string; frames: string; ending: string; warnings: string[];
  item: { by?: string; name: string; text: string } | null; hitchFrame: number | null;
}

interface Summary extends Figures {
  file: string; source: string; gpu: string; driver: string | null; timing: string; by: string;
  finding: Finding; phases: (Span & { kind: string })[]; marks: { name: string; frame: number }[];
  run: { started?: string; settings?: Record<string, string>; tags?: Record<string, string> } | null;
  lines: number; overheadShare: number;
  gpuTime: Figures["gpuTime"] & { lowMs: number; highMs: number };
  cpu: { notUnwoundShare?: number; owners: CpuShare[]; entryPoints: CpuShare[] } | null;
}

interface Picture { frame: number; url: string }
interface Detail {
  frame: number; ns: number; swapNs: number; thread: number[];
  eventCount: number; events: number[]; stalls: number[][]; fields: number[];
}
interface Field { name: string; kind: "count" | "time" | "text"; absent: number }
interface Stacks { nodes: number[]; samples: number[]; stride: number }

interface Saving { name: string; significant: boolean; savedMs: number | null; lowMs: number | null; highMs: number | null }
interface Subject extends Saving {
  title: string; keys?: Record<string, string | null>; callsPerFrame: number; verticesPerFrame: number;
  fragmentsPerFrame: number | null; screens: number | null; nsPerFragment: number | null;
  picture: string | null; texture: string | null;
}
interface Why {
  frameMs: number | null; parts: Saving[]; experiments: Saving[]; passes: Subject[]; items: Subject[];
  picture: string | null; overdraw: string | null;
}

interface RunData {
  summary: Summary; why: Why | null; sources: Record<string, string>; texts: (string | null)[];
  which: string | null; thread: string; watchedNote: string; tables: Record<string, Table>; cells: number[]; hitches: Record<number, Hitch>;
  stride: number; chart: Record<string, Numbers>; memory: number[][]; pictures: Picture[]; stacks: Stacks | null;
  details: Detail[]; kinds: number[][]; eventFields: Field[]; frameFields: Field[];
}

interface Change {
  name: string; baseName?: string | null; title?: string; verdict?: string;
  label?: string | null; function?: string | null; status?: string; significant?: boolean; remark?: string;
  baseMs: number; newMs: number; change: number | null; low: number | null; high: number | null;
}

interface Circumstance { name: string; text: string }
interface Count { title: string; base: number; new: number; change: number | null }

interface Diff {
  verdict: string; threshold: number; base: { runs: number }; new: { runs: number };
  culprit: { by: string; name: string; text: string; source: string | null } | null;
  different: { frame: number | null; basePicture: string | null; newPicture: string | null } | null;
  stretch: Span | null; repeat: string | null;
  sentences: string[]; work: Count[];
  metrics: Change[]; culprits: Record<string, Change[]>; notes: string[];
}

interface Point {
  file: string; date: string; tags: Record<string, string> | null; driver: string | null; night: string | null; machine: string;
  gpu: number | null; median: number | null; p99: number | null;
}
interface TrendFinding { title: string; change: number; before: Point; after: Point; changes: Circumstance[]; culprit: string | null }
interface Series {
  title: string; variant: string; gpu: string; points: Point[];
  steps: TrendFinding[]; creeps: TrendFinding[]; warnings: TrendFinding[]; brokenRuns: object[]; throttledRuns: object[];
}

interface Night {
  title: string; started: string; verdict: string; status: number; tags?: Record<string, string>;
  figure?: string | null; change?: number | null; low?: number | null; high?: number | null;
  culprit?: string; cause?: string | null; changes?: string[];
  finding?: Finding; throttled?: boolean; accepted?: boolean; becameBaseline?: boolean;
  page: string | null; markdown: string | null; history?: string;
}
interface Past { series: Series[]; nights: Night[] }

interface PageData {
  runs: RunData[]; diff?: Diff; history?: Past; titles?: Night[];
  hasLinks?: boolean; links?: { text: string; path: string }[];
}

// What the page makes of it.

type Child = Node | string | false | null | undefined;
type Chart = InstanceType<typeof Dygraph>;
type Facts = Record<string, string | undefined>;

interface Bar extends Span {
  frame: number; frameMs: number | null; meanMs: number; parts: number[]; gpuMs: number; cell: number;
  frames: number; pacedFrames: number; timedFrames: number; hitches: number; bound: number; counts: boolean;
}
interface EventKind { category: string; newPass: boolean; atMost: boolean; isUntimed: boolean; facts: Facts }
interface FrameEvent extends EventKind { index: number; start: number; end: number }
interface StackNode { id: number; parent: StackNode | null; text: string; name: string; kind: string; owner: string | null; entry: string | null }
interface Sample { frame: number; node: StackNode; ms: number }
interface Run extends RunData {
  bars: Bar[]; cellSums: { gpuMs: number; count: number }[]; all: Span; nodes: StackNode[]; samples: Sample[];
  kept: Map<number, Detail>; kindOf: (id: number) => EventKind;
}

interface Chosen extends Span { kind: "play" | "range" | "hitches"; bars: Bar[]; has: (bar: Bar) => boolean; hasFrame: (frame: number) => boolean }
interface Step extends Span { bars: Bar[]; ms: number | null }
interface Track { run: Run; key: string; item: Item; steps: Step[]; byBar: (number | null)[] }
interface Marks { chosen: number | null; counts: (bar: Bar) => boolean; track: Track | null }
interface Column<Row> { title: string; value: (row: Row) => string | number; show?: (row: Row) => Node | string }

declare const Dygraph: typeof import("dygraphs").default;
