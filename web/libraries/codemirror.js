export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export { bracketMatching, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
export { erlang } from "@codemirror/legacy-modes/mode/erlang";
export { linter, lintGutter } from "@codemirror/lint";
export { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
