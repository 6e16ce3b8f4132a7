// Pans and zooms a picture within an element.
import { select, zoom, zoomIdentity, zoomTransform } from "../../lib/zoom.js";

/** Below this scale the labels are too small to read, so a picture does not start there. */
const legible = 0.78;
const border = 24;
/** The height of the buttons that lie over the picture. */
const tools = 44;

export class Viewport {
  /** @param {HTMLElement} frame what the picture is seen through @param {HTMLElement} sheet what moves */
  constructor(frame, sheet) {
    this.frame = frame;
    this.sheet = sheet;
    this.selection = select(frame);
    this.zoom = zoom()
      .scaleExtent([0.05, 3])
      .clickDistance(4)
      .on("zoom", ({ transform: { x, y, k } }) => (sheet.style.transform = `translate(${x}px, ${y}px) scale(${k})`));
    this.selection.call(this.zoom).on("dblclick.zoom", null);
  }

  /** @param {number} factor */
  scale(factor) {
    this.zoom.scaleBy(this.selection, factor);
  }

  /** Moves the picture by pixels of the screen. @param {number} x @param {number} y */
  pan(x, y) {
    const { k } = zoomTransform(this.frame);
    this.zoom.translateBy(this.selection, x / k, y / k);
  }

  /** Shows the whole picture or, if that would be smaller than least, its start. */
  fit(least = 0) {
    const [width, height] = [this.frame.clientWidth, this.frame.clientHeight - tools];
    const { offsetWidth: w, offsetHeight: h } = this.sheet;
    const k = Math.max(Math.min(width / w, height / h, 1), least);
    this.zoom.transform(this.selection, zoomIdentity.translate(Math.max((width - w * k) / 2, 0), h * k > height && w * k <= width ? 0 : (height - h * k) / 2).scale(k));
  }

  /** Shows a new picture as well as it can be read. */
  start() {
    this.fit(legible);
  }

  /** Pans no further than it must to bring something into sight, with some of what is around it. @param {Element} element */
  reveal(element) {
    const [view, box] = [this.frame.getBoundingClientRect(), element.getBoundingClientRect()];
    /** @param {number} before @param {number} after the room on each side */
    const shift = (before, after) => {
      const room = Math.min(6 * border, Math.max((before + after) / 2, 0));
      return before < border / 2 ? room - before : after < border / 2 ? after - room : 0;
    };
    this.pan(shift(box.left - view.left, view.right - box.right), shift(box.top - view.top, view.bottom - tools - box.bottom));
  }
}

/** Returns the element that lies nearest to another in a direction. @param {Element} from @param {Element[]} all @param {number} dx @param {number} dy */
export function nearest(from, all, dx, dy) {
  const centre = (/** @type {Element} */ element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2, width };
  };
  const origin = centre(from);
  const scored = all.flatMap((element) => {
    const { x, y } = centre(element);
    const [along, across] = [(x - origin.x) * dx + (y - origin.y) * dy, Math.abs((x - origin.x) * dy + (y - origin.y) * dx)];
    return along > (dx ? origin.width / 2 : 1) ? [{ element, score: along + 3 * across }] : [];
  });
  return scored.sort((a, b) => a.score - b.score)[0]?.element;
}
