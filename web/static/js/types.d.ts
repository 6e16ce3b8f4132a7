// The answers of the API, as far as the UI reads them. /openapi.json describes them in full.

type Markup = object | string | false | null | undefined;
type Params = Record<string, string | number | boolean | string[] | null | undefined>;
interface Page<Item> { items: Item[]; total: number }

interface ProjectEntry { id: string; name: string; on_disk: boolean; created: string; home: boolean }
interface Project {
  id: string;
  name: string;
  on_disk: boolean;
  revision: number;
  otp: number;
  modules: number;
  units: { name: string; modules: number; bytes: number }[];
  errors: number;
  warnings: number;
  has_coverage: boolean;
  tests: number;
  runners?: string[];
  stale?: { module: string; file: string; partial: boolean }[];
  notices?: string[]; omitted?: string[];
}

interface Extent { file: string; line: number; column: number; end_line: number; end_column: number }
interface Diagnostic extends Extent { severity: "error" | "warning"; message: string }
interface ProjectFile { path: string; module?: string; unit?: string; omitted?: string }
interface CodeLine { text: string; kinds: string; site?: string }
interface Source { path: string; editable: boolean; crlf: boolean; lines: CodeLine[] }
interface NamedFunction { id: string; module: string; name: string; exported: boolean; broken: boolean; extent: Extent }

interface Count { required: number; covered: number; infeasible?: number; more_than?: boolean }
interface Figure extends Count { name: string; meaning?: string }
interface ProcessGroup { initial: string; name?: string; processes: number; blocks_run: number; criteria: Record<string, Count> }
interface Summary {
  levels: Figure[];
  criteria: Figure[];
  unpredicted: number;
  limited?: string[];
  recommended?: Record<string, string>;
  processes?: ProcessGroup[];
}
interface Figures { module: string; function?: string; file: string; counts: Record<string, Count | undefined>; gaps: number }
interface LineCoverage { line: number; executable: boolean; hits: number; flows: Count }

interface PlaceRef extends Extent { id: string; node: string; node_kind: string; function: string; code: string; var?: string; text?: string }
interface Entity extends PlaceRef {
  kind: "node" | "row" | "def" | "use";
  module: string;
  label: string;
  measured: boolean;
  hits: number;
  tests: string[];
  variables: PlaceRef[];
}
interface Link { kind: string; via: string; outgoing: boolean; loose: boolean; from: PlaceRef; to: PlaceRef }
interface Links extends Page<Link> { open?: string[] }

interface Flow { from: PlaceRef; to: PlaceRef; covered: boolean; hits: number; infeasible?: string }
interface Step { how: string; at: PlaceRef }
interface FlowDetail extends Flow { measured: boolean; needs: string[]; steps: Step[]; tests: string[] }
interface GapGroup { where: PlaceRef; gaps: Flow[]; total: number }
interface Chains extends Page<{ steps: Step[]; covered: boolean }> { more: boolean; recorded: boolean }
interface Requirement { sites: PlaceRef[]; covered: boolean; infeasible?: string }
interface Mark { id: string; criterion: string; reason: string; standing: string; places?: Extent[]; tests?: string[] }

interface GraphRow { id: string; label: string; hidden?: number }
interface GraphNode extends GraphRow { kind: string; rows?: GraphRow[] }
interface GraphEdge { kind: string; from: string; to: string; source?: string; target?: string }
interface Graph { nodes: GraphNode[]; edges: GraphEdge[]; omitted: { functions: number; edges: number }; svg: string }

interface Run {
  id: string;
  request: { calls?: string[]; eunit?: boolean };
  state: "waiting" | "running" | "passed" | "failed" | "cancelled";
  started: string;
  seconds: number;
  finished: number;
  failures: number;
  problem?: string;
  results?: { name: string; outcome: string; value?: string; message?: string }[];
  output?: string;
}
