/** The shapes of the server's answers, which are made in knowledge/_views. */

export interface Label {
  id: string;
  kind: string;
  name: string;
  path: string;
}

export interface Listed<T> {
  total: number;
  items: T[];
}

export type Counts = Record<string, number>;
export type Lines = [first: number, last: number];

export type Name = [line: number, column: number, name: string, id: string];

export interface Caveats {
  staleFiles?: string[];
  notices: string[];
}

type Places = Listed<{ path: string; line: number; role: string; text: string }>;

export interface Facts {
  project: {
    name: string;
    languages: string[];
    frameworks: string[];
    analyzedAt: string;
    gitCommitHash: string;
  };
  isWiki: boolean;
  isAnalysedHere: boolean;
  hasLayers: boolean;
  hasSystem: boolean;
  hasTests: boolean;
  nodeTypes: Counts;
  edgeTypes: Counts;
  tour: { title: string; description: string; nodeIds: string[]; languageLesson?: string }[];
}

export interface Status {
  root: string;
  language: string;
  theme: { presetId?: unknown; accentId?: unknown };
  hasDomains: boolean;
  hasChanges: boolean;
  hasRules: boolean;
  hasConversations: boolean;
  graph?: Facts;
  problem?: { kind: "missing" | "invalid"; message: string };
}

export interface Box extends Label {
  role: "inside" | "outside" | "focus";
  note: string;
  holds: Counts;
  tint: number;
  isSource: boolean;
  changed: number;
  affected: number;
  flagged: number;
}

export interface Scene {
  boxes: Box[];
  arrows: { source: string; target: string; count: number; types: Counts; strength: number }[];
  omitted: number;
}

export interface Claim {
  claimId: string;
  statement: string;
  authority: string;
  lineRange: Lines;
  freshness: "fresh" | "stale";
  staleBecause: string;
}

export interface About {
  lines: Lines | null;
  summarySource: string;
  summaryIsStale: boolean;
  freshness: "fresh" | "stale" | "unknown";
  tags: string[];
  languageNotes: string;
  content: string;
}

export interface Details extends Label {
  summary: string;
  trail: Label[];
  holds: Counts;
  node: About | null;
}

export interface Chain {
  direction: "forward" | "backward" | "mixed" | "none";
  total: number;
  nodes: (Label & { summary: string; tint: number })[];
  steps: { source: string; target: string; type: string; at: string; runs: boolean }[];
}

export interface DomainEntry extends Label {
  summary: string;
  lines: Lines | null;
  codeNode: string;
  isStale: boolean;
  meta: {
    furtherCalls?: unknown;
    entities?: string[];
    businessRules?: string[];
    crossDomainInteractions?: string[];
    entryPoint?: string;
    entryType?: string;
  };
}

export interface Conversation {
  id: string;
  parentId: string | null;
  refs: string[];
  label: string;
  index: number;
  depth: number;
  status: "active" | "archived";
  turnCount: number;
  lastActiveAt: string;
  excerpt: string;
}

export interface Answers {
  version: string;
  status: Status;
  repairs: Listed<string>;
  scene: Scene;
  arrow: {
    source: Label;
    target: Label;
    total: number;
    links: { source: Label; target: Label; type: string; at: string }[];
  };
  details: Details;
  outline: Listed<Label & { depth?: number; summary?: string }>;
  relations: { groups: (Listed<Label & { at: string }> & { relation: string })[] };
  tests: Listed<Label> & { possible: number };
  claims: Listed<Claim>;
  changes: { base: string; changed: Listed<Label>; removed: Listed<Label>; affected: Listed<Label> };
  findings: Listed<Label & { summary: string; at: string }> & Caveats & { problem: string };
  system: Label & {
    summary: string;
    trail: Label[];
    guards: string[];
    sections: (Listed<Label & { at?: string; count?: number; types?: string[] }> & {
      title: string;
    })[];
  };
  names: Name[];
  references: Caveats &
    Record<"declarations" | "uses" | "indirect" | "possible", Places> & {
      name: string;
      kind: string;
      summary: string;
      isInMap: boolean;
    };
  matches: Caveats & { isWeak: boolean } & Listed<
      Label & { summary: string; why: string; line: number | null; text: string; provenance: string }
    >;
  nearby: Label[];
  page: { content: string; links: Record<string, string> };
  citations: { path: string; lines: Lines }[];
  search: { results: (Label & { summary: string })[] };
  path: Chain;
  source: { language: string; content: string };
  domains: {
    domains: (DomainEntry & { flowCount: number })[];
    links: { source: string; target: string; description: string }[];
  };
  domain: DomainEntry & { tint: number; flows: (DomainEntry & { steps: DomainEntry[] })[] };
  conversations: { current: string | null; conversations: Conversation[] };
  conversation: {
    conversation: Omit<Conversation, "excerpt">;
    summary: string;
    scope: string;
    records: { role: "user" | "assistant" | "system"; content: string }[];
    damagedLines: number[];
  };
}
