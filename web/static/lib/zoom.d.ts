// What we use of d3-zoom and d3-selection.
export interface Transform {
  x: number;
  y: number;
  k: number;
  translate(x: number, y: number): Transform;
  scale(k: number): Transform;
}
export interface Selection {
  call(behaviour: Zoom): Selection;
  on(event: string, listener: null): Selection;
}
export interface Zoom {
  scaleExtent(extent: [number, number]): Zoom;
  clickDistance(pixels: number): Zoom;
  on(event: "zoom", listener: (event: { transform: Transform }) => void): Zoom;
  transform(selection: Selection, to: Transform): void;
  translateBy(selection: Selection, x: number, y: number): void;
  scaleBy(selection: Selection, k: number): void;
}
export function select(element: Element): Selection;
export function zoom(): Zoom;
export function zoomTransform(element: Element): Transform;
export const zoomIdentity: Transform;
