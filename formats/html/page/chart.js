// What the charts share: legends and the keyboard.

/** @type {(className: string, text: string) => HTMLElement} */
const legendKey = (className, text) => element("span", { className: "key" }, element("i", { className }), text);

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/**
 * Makes a grid of links one stop for the Tab key, within which the arrow keys move.
 * @param {(HTMLElement | SVGElement)[][]} grid
 * @param {HTMLElement | SVGElement} first The link that Tab reaches.
 */
function steerByArrows(grid, first) {
  let stop = first;
  grid.forEach((row, y) =>
    row.forEach((node, x) => {
      node.tabIndex = node === first ? 0 : -1;
      node.addEventListener("focus", () => {
        stop.tabIndex = -1;
        stop = node;
        stop.tabIndex = 0;
      });
      node.onkeydown = (event) => {
        if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
        event.preventDefault();
        const [down, right] = ARROWS[event.key];
        grid[y + down]?.[x + right]?.focus();
      };
    }),
  );
}
