// What only settling needs of the shared types.

interface Pending {
  hearsMouse: boolean;
  awaitsAnyInput: boolean;
}
interface OnScreen {
  animations: Animation[];
  appearing: Set<Element>;
  hasForeignFrame: boolean;
}
type Mark = { element: Element; box: DOMRect; key: string; ink: number; text?: string };
