// The lines of the graph, drawn between the elements beside it that have a `data-node`.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** From the left to the right. */
export interface Line {
  from: string;
  to: string;
  weight: number;
}

function curve(canvas: Element, { from, to }: Line) {
  const box = (id: string) =>
    canvas.parentElement?.querySelector(`[data-node="${CSS.escape(id)}"]`)?.getBoundingClientRect();
  const [origin, a, b] = [canvas.getBoundingClientRect(), box(from), box(to)];
  if (!a || !b) return "";
  const [x1, y1] = [a.right - origin.x, a.y + a.height / 2 - origin.y];
  const [x2, y2] = [b.x - origin.x, b.y + b.height / 2 - origin.y];
  return `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
}

export function Lines({ lines, chosen }: { lines: Line[]; chosen?: string }) {
  const element = useRef<SVGSVGElement>(null);
  const [curves, setCurves] = useState<string[]>([]);
  useLayoutEffect(() => {
    const canvas = element.current;
    if (!canvas?.parentElement) return;
    const measure = () => setCurves(lines.map((line) => curve(canvas, line)));
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(canvas.parentElement);
    return () => observer.disconnect();
  }, [lines]);
  const heaviest = Math.max(4, ...lines.map(({ weight }) => weight));
  return (
    <svg ref={element} aria-hidden="true">
      {lines.map(({ from, to, weight }, n) => (
        <path
          key={`${from} ${to}`}
          d={curves[n]}
          stroke-width={1 + 5 * (weight / heaviest)}
          class={chosen && (from === chosen || to === chosen ? "near" : "far")}
        />
      ))}
    </svg>
  );
}
