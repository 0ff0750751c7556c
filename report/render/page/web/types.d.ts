// The data that glprof puts into the page.

interface Times { meanMs: number; medianMs: number; p95Ms: number; p99Ms: number; maxMs: number }
interface Hitch { frame: number; frameMs: number; usualMs: number; cause: string; explanation: string }

interface Span { first: number; last: number }

interface Identity {
  name: string; title: string; label: string | null; category: string;
  function: string | null; file: string | null; line: number | null;
}
interface Item extends Identity {
  meanMs: number; lowMs: number; highMs: number; share: number; place: number; estimatedShare: number;
  callsPerFrame: number; verticesPerFrame: number | null; totalMs?: number;
}
interface Table { rows: (number | null)[][]; size: number; unexplainedMs: number | null; countsExact: boolean; clear: boolean; lead: string }
interface CpuShare { name: string; kind: string; meanMs: number; lowMs: number; highMs: number; share: number }

interface Selected extends Span {
  step: number; frames: number; overheadShare: number; tables: Record<string, Table>;
  verdict: { text: string } | null;
  frameTime: (Times & { fps: number; onePercentLowFps: number; histogram: { fromMs: number; frames: number }[] }) | null;
  gpuTime: Times & { lowMs: number; highMs: number; atMost: boolean };
  categories: Record<string, Times & { share: number }>;
  thread: { runningMs: number; asleepMs: number; waitingMs: number } | null;
  cpu: { notUnwoundShare: number; owners: CpuShare[]; entryPoints: CpuShare[] } | null;
  hitchCount: number; hitches: number[];
}

interface Summary {
  file: string; source: string; gpu: string; driver: string | null; timing: string; endedCleanly: boolean;
  finding: { frames: string; ending: string; warnings: string[] };
  caveats: { name: string; text: string }[]; phases: (Span & { kind: string })[];
  run: { started?: string; settings?: Record<string, string>; tags?: Record<string, string> } | null;
  frames: number; lines: number; timedFrames: number; dropped: number; lostFrames: number;
}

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
  answer: string[]; notes: string[]; experiments: Saving[]; passes: Subject[]; items: Subject[];
  picture: string | null; overdraw: string | null;
}

interface RunData {
  summary: Summary; why: Why | null; sources: Record<string, string>; texts: (string | null)[];
  main: Selected; ranges: Selected[]; items: Identity[]; columns: string[]; hitches: Record<number, Hitch>;
  stride: number; chart: number[]; memory: number[][]; stacks: Stacks | null;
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
  date: string; tags: Record<string, string> | null; driver: string | null; night: string | null; machine: string;
  gpu: number | null; median: number | null; p99: number | null;
}
interface Finding { title: string; change: number; before: Point; after: Point; changes: Circumstance[]; culprit: string | null }
interface Series {
  title: string; variant: string; gpu: string; points: Point[];
  steps: Finding[]; creeps: Finding[]; warnings: Finding[]; brokenRuns: object[]; throttledRuns: object[];
}

interface Night {
  title: string; started: string; verdict: string; status: number; tags?: Record<string, string>;
  figure?: string | null; change?: number | null; low?: number | null; high?: number | null;
  culprit?: string; cause?: string | null; changes?: string[];
  throttled?: boolean; accepted?: boolean; becameBaseline?: boolean;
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

interface Bar { frame: number; frameMs: number | null; parts: number[]; gpuMs: number; hitch: boolean }
interface EventKind { category: string; newPass: boolean; facts: Facts }
interface FrameEvent extends EventKind { index: number; start: number; end: number }
interface Run extends RunData { bars: Bar[]; kept: Map<number, Detail>; all: Selected; kindOf: (id: number) => EventKind }

interface Step extends Span { ms: number | null }
interface Costs {
  run: Run; key: string; item: Item; exact: boolean;
  timed: Map<number, number>; steps: Step[]; byBar: (number | null)[];
}
interface Marks { chosen: number | null; counts: (frame: number) => boolean; costs: Costs | null }
interface Column<Row> { title: string; value: (row: Row) => string | number; show?: (row: Row) => Node | string }

declare const Dygraph: typeof import("dygraphs").default;
