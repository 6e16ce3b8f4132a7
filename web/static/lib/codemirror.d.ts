// What we use of CodeMirror.
type Extension = object;
interface Doc {
  lines: number;
  line(number: number): { from: number; to: number; text: string };
  toString(): string;
}
interface Problem {
  from: number;
  to: number;
  severity: string;
  message: string;
}
export class EditorView {
  constructor(config: { doc: string; parent: Element; extensions: Extension[] });
  static updateListener: { of(listener: (update: { docChanged: boolean }) => void): Extension };
  static contentAttributes: { of(attributes: Record<string, string>): Extension };
  static scrollIntoView(position: number, options: { y: "center" }): object;
  state: { doc: Doc };
  dispatch(change: { selection: { anchor: number }; effects: object }): void;
  focus(): void;
  destroy(): void;
}
export const keymap: { of(bindings: object[]): Extension };
export const indentUnit: { of(unit: string): Extension };
export const StreamLanguage: { define(mode: object): Extension };
export const defaultKeymap: object[], historyKeymap: object[], indentWithTab: object, erlang: object, classHighlighter: object;
export function linter(check: (view: EditorView) => Promise<Problem[]>, config: { delay: number }): Extension;
export function syntaxHighlighting(highlighter: object): Extension;
export function bracketMatching(): Extension;
export function drawSelection(): Extension;
export function highlightActiveLine(): Extension;
export function history(): Extension;
export function lineNumbers(): Extension;
export function lintGutter(): Extension;
