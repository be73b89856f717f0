// Lists the text on the page that overlaps other text, or is cut off at a side that does not scroll.
(() => {
  /** @typedef {{left: number, right: number, top: number, bottom: number, layer: Element | null, text: string, node: Node}} Line */
  const SLACK = 1.5;

  /** @type {Map<Element, {left: number, right: number, top: number, bottom: number, layer: Element | null, reach: number[]}>} */
  const frames = new Map();

  /**
   * The box in which an element's content shows, the ancestor that floats over the page, if any,
   * and how far to the left and right the content can be brought into view.
   * @param {Element} element
   */
  const frameOf = (element) => {
    if (element === document.body) {
      const right = document.documentElement.scrollWidth;
      return { left: 0, right, top: -Infinity, bottom: Infinity, layer: null, reach: [0, right] };
    }
    if (!frames.has(element)) {
      const style = getComputedStyle(element);
      const frame = { ...frameOf(style.position === "fixed" ? document.body : element.parentElement) };
      if (style.position === "fixed" || style.position === "sticky" || style.zIndex !== "auto") {
        frame.layer = element;
      }
      if (style.overflowX !== "visible" || style.contain === "content") {
        const box = element.getBoundingClientRect();
        frame.left = Math.max(frame.left, box.left);
        frame.right = Math.min(frame.right, box.right);
        frame.top = Math.max(frame.top, box.top);
        frame.bottom = Math.min(frame.bottom, box.bottom);
        const cuts = !["auto", "scroll"].includes(style.overflowX) && style.textOverflow !== "ellipsis" && box.width > 1;
        frame.reach = cuts ? [Math.max(frame.reach[0], box.left), Math.min(frame.reach[1], box.right)] : [-Infinity, Infinity];
      }
      frames.set(element, frame);
    }
    return frames.get(element);
  };

  const faults = new Set();
  /** @type {Line[]} */
  const lines = [];
  const range = document.createRange();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const { data, parentElement } = node;
    const text = JSON.stringify(data.trim().slice(0, 40));
    if (!data.trim() || !parentElement.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      continue;
    }
    const frame = frameOf(parentElement);
    range.selectNode(node);
    for (const box of range.getClientRects()) {
      // A line's box is taller than its letters.
      const inset = box.height / 5;
      const line = {
        left: Math.max(box.left, frame.left), right: Math.min(box.right, frame.right),
        top: Math.max(box.top + inset, frame.top), bottom: Math.min(box.bottom - inset, frame.bottom), layer: frame.layer, text, node,
      };
      if (line.bottom - line.top > SLACK && Math.max(frame.reach[0] - box.left, box.right - frame.reach[1]) > SLACK) {
        faults.add(`${text} is cut off`);
      }
      if (line.bottom - line.top > SLACK && line.right - line.left > SLACK) {
        lines.push(line);
      }
    }
  }
  lines.sort((a, b) => a.top - b.top);
  lines.forEach((a, i) => {
    for (let j = i + 1; j < lines.length && lines[j].top < a.bottom - SLACK; j++) {
      const b = lines[j];
      // Text that ends in an ellipsis has two boxes.
      if (a.node !== b.node && a.layer === b.layer && Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK) {
        faults.add(a.left < b.left ? `${a.text} overlaps ${b.text}` : `${b.text} overlaps ${a.text}`);
      }
    }
  });
  return [...faults].slice(0, 4);
})();
