// What we use of Preact and htm.
export function html(strings: TemplateStringsArray, ...values: unknown[]): Markup;
export function render(markup: Markup, parent: Element): void;
export function useState<T>(initial: T | (() => T)): [T, (next: T | ((previous: T) => T)) => void];
export function useRef<T>(initial: T): { current: T };
export function useMemo<T>(compute: () => T, inputs: unknown[]): T;
export function useEffect(effect: () => void | (() => void), inputs?: unknown[]): void;
export function useLayoutEffect(effect: () => void | (() => void), inputs?: unknown[]): void;
