// Types for `make lint`. None of this is sent to a page.

// The modules ask any element for these, and most kinds have the first few. Where one has not, as an SVG shape has no
// `offsetHeight`, a comparison with it is false.
interface Element extends ElementCSSInlineStyle, HTMLOrSVGElement {
  offsetWidth: number;
  offsetHeight: number;
  innerText?: string;
  inert?: boolean;
  open?: boolean;
  type?: string;
  value?: string;
  alt?: string;
  label?: string;
  complete?: boolean;
  checked?: boolean;
  indeterminate?: boolean;
  assignedNodes?(): Node[];
  cloneNode(deep?: boolean): Element;
  getRootNode(): Document | ShadowRoot;
  isContentEditable?: boolean;
  labels?: NodeListOf<HTMLLabelElement> | null;
  control?: HTMLElement | null;
  contentDocument?: Document | null;
  currentSrc?: string;
  sheet?: CSSStyleSheet | null;
  ownerSVGElement?: SVGSVGElement | null;
}

interface PerformanceEntry { loadEventEnd?: number }
interface ParentNode { host?: Element }
interface WindowEventMap {
  "capd-steady": CustomEvent<boolean>;
  "capd-mute-scroll": CustomEvent<boolean>;
  "capd-hears": CustomEvent<Hearing>;
  "capd-pending?": CustomEvent<number>;
  "capd-pending": CustomEvent<Pending>;
}
interface ProxyHandler<T> { __proto__?: null }

// An element whose kind a selector has decided, which the checker cannot follow.
type Control = Element & Omit<HTMLInputElement, Exclude<keyof Element, "type" | "value" | "alt">>
  & Pick<HTMLSelectElement, "options" | "selectedOptions">;

type Style = CSSStyleDeclaration;
type Effect = KeyframeEffect & { target: Element };
type Point = [x: number, y: number];
type Size = { width: number; height: number };
type Scope = Document | ShadowRoot | Element;
// The areas that an element leaves to its descendants, by how they are positioned.
type Clips = Record<"flow" | "absolute" | "fixed" | "topLayer", DOMRect>;

// What `main_world/listeners.js` answers.
type Hearing = { scroll: boolean; wheel: boolean };
// What `main_world/timers.js` answers.
interface Pending {
  requests: number;
  worksUnseen: boolean;
  hasTimeout: boolean;
  awaitsWorker: boolean;
  awaitsFirstAnswer: boolean;
  awaitsBrowser: boolean;
  longJob: string | null;
  readWhole: string[];
  readInParts: string[];
  hearsMouse: boolean;
  awaitsAnyInput: boolean;
  timers: [delay: number, due: number][];
}
interface OnScreen {
  shown: Map<Element, DOMRect>;
  texts: { text: string; element: Element }[];
  roots: (Document | ShadowRoot)[];
  textLength: number;
  animations: Animation[];
  appearing: Set<Element>;
  hasForeignFrame: boolean;
}
type ScreenMark = { element: Element; box: DOMRect; key: string; ink: number; text?: string };

type GridLine = { origin: number; step: number; drift: number };
type Grid = GridLine[] | null;
type Cover = { box: DOMRect; place: Place };
type Place = { context: number[]; layer: number[]; order: number[]; first: number; last: number };

type Course = ReturnType<typeof import("./picture/course.js").courseOf>;
// The latest tour of a document. `reacting` are the elements whose look may depend on the scrolling.
interface Tour {
  course: Course;
  reacting: Set<Element>;
  stages: Map<Element, Stage | null>;
  firstTexts: Map<Element, string>;  // of what is fixed or sticky, before any scrolling
  rest(onlyIfChanged?: boolean): Promise<void>;
}
// A section that stands still while the scrolling plays in it: the texts and images that each photograph of it shows.
type Stage = { scenes: { parts: string[]; text: string; height: number }[] };

// A picture's edits of one document, and what its steps leave for each other.
interface Edits {
  undos: (() => unknown)[];
  owners: Map<string, Element>;
  sidebars: Set<Element>;
  sidebarPins?: Set<Animation>;
  virtualSidebars: Map<Element, number>;
  jump(top: number, left?: number, scroller?: Element | Window): void;
  keepScroll(scroller: Element | Window): void;
  detach(effect: KeyframeEffect): void;
  pin(element: Element, style: Keyframe, pseudoElement?: string | null): void;
  lend(element: Element, name: string, value: string | null): void;
  restyle(element: Element, name: string, value: string): void;
  force(element: Element, style: Record<string, string>): void;
  adopt(css: string, where: (Document | ShadowRoot)[]): void;
  undo(): Promise<void>;
  isOver(): boolean;
  masked?: Set<Element>;
  subject?: Element;
  panel?: Element | null;
  virtualList?: Element | null;
  tour?: Tour;
  furniture?: ReturnType<typeof import("./picture/furniture.js").noteFurniture>;
  shield?: { raise(): void; wasShaken(): boolean };
}

// What Chrome has and TypeScript's library lacks.
interface CSSStyleDeclaration { overlay: string }
interface AnimationTimeline { subject?: Element }
declare const scheduler: { postTask(task: () => void, options: { priority: string }): Promise<void> };
declare const navigation: EventTarget & {
  activation?: { navigationType: string } | null;
  addEventListener(type: "navigate", listener: (event: NavigateEvent) => void, options?: AddEventListenerOptions): void;
  removeEventListener(type: "navigate", listener: (event: NavigateEvent) => void): void;
};
interface NavigateEvent extends Event { destination: { sameDocument: boolean }; downloadRequest: string | null }
declare var Temporal: any;
declare var webkitRTCPeerConnection: typeof RTCPeerConnection;
