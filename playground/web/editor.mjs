// The editor: the source, with its breakpoints, its errors and the marks of the run.

import { defaultKeymap, history, historyKeymap, indentLess, insertTab } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, WidgetType, gutterLineClass, keymap, lineNumbers } from "@codemirror/view";
import { highlighting } from "./highlight.mjs";

/** @type {import("@codemirror/state").StateEffectType<number[]>} */
const setBreakpoints = StateEffect.define();
/** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
const setMarks = StateEffect.define();

const BREAKPOINT = new (class extends GutterMarker {
  elementClass = "breakpoint";
})();

/** The start of each line that has a breakpoint. They move with the text. */
const breakpoints = StateField.define({
  create: () => /** @type {number[]} */ ([]),
  update(starts, { effects, changes, newDoc }) {
    const moved = changes.empty ? starts : [...new Set(starts.map((start) => newDoc.lineAt(changes.mapPos(start, 1)).from))];
    return effects.find((it) => it.is(setBreakpoints))?.value ?? moved;
  },
  provide: (field) => gutterLineClass.from(field, (starts) => RangeSet.of(starts.map((start) => BREAKPOINT.range(start)), true)),
});

const marks = StateField.define({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((it) => it.is(setMarks))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** A violation's message, under its line. */
class Explanation extends WidgetType {
  /** @param {Run["violations"][number]} violation */
  constructor({ rule, message }) {
    super();
    this.rule = rule;
    this.message = message;
  }

  /** @param {Explanation} other */
  eq(other) {
    return other.message === this.message;
  }

  toDOM() {
    return element("div", "explanation", element("b", "", `${this.rule}: `), ...prose(this.message));
  }
}

/**
 * @param {HTMLElement} parent
 * @param {{ changed(): void, toggled(): void, keys: Record<string, () => void> }} listeners
 */
export function startEditor(parent, { changed, toggled, keys }) {
  const lineAt = (/** @type {number} */ number) => view.state.doc.line(Math.min(Math.max(1, number), view.state.doc.lines));
  /** @param {number} position */
  function toggleBreakpoint(position) {
    const [starts, { from }] = [view.state.field(breakpoints), view.state.doc.lineAt(position)];
    view.dispatch({ effects: setBreakpoints.of(starts.includes(from) ? starts.filter((it) => it !== from) : [...starts, from]) });
    toggled();
    return true;
  }

  const extensions = [
    lineNumbers({ domEventHandlers: { mousedown: (_, line) => toggleBreakpoint(line.from) } }),
    history(),
    highlighting,
    breakpoints,
    marks,
    EditorState.tabSize.of(8),
    indentUnit.of("\t"),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Source. Escape leaves the editor." }),
    keymap.of([
      ...Object.entries(keys).map(([key, command]) => ({ key, run: () => (command(), true) })),
      { key: "F9", run: () => toggleBreakpoint(view.state.selection.main.head) },
      { key: "Tab", run: insertTab, shift: indentLess },
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.updateListener.of((update) => update.docChanged && changed()),
  ];
  const view = new EditorView({ parent });

  /** @param {Note} note */
  function rangeOf({ place, marked: [before, words] }) {
    const line = lineAt(place?.[1] ?? 1);
    const text = line.text.replaceAll("\t", " ");
    const offset = text.startsWith(before + words) ? before.length : text.indexOf(words);
    return offset < 0 ? { from: line.from, to: line.to } : { from: line.from + offset, to: line.from + offset + words.length };
  }

  return {
    source: () => view.state.doc.toString(),
    breakpoints: () => view.state.field(breakpoints).map((start) => view.state.doc.lineAt(start).number),

    /** @param {Work} work */
    open(work) {
      view.setState(EditorState.create({ doc: work.source, extensions }));
      view.dispatch({ effects: setBreakpoints.of([...new Set(work.breakpoints.map((line) => lineAt(line).from))]) });
    },

    /**
     * Replaces the text as an edit that can be undone.
     * @param {string} source
     */
    replace: (source) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: source }, effects: setBreakpoints.of([]) }),

    /** @param {Note} note */
    select(note) {
      const { from, to } = rangeOf(note);
      view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      view.focus();
    },

    /** @param {Note[]} notes */
    underline(notes) {
      const renderer = (/** @type {Note} */ note) => () => element("span", "", ...prose([note.message, ...note.hints].join("; ")));
      view.dispatch(setDiagnostics(view.state, notes.map((it) => ({ ...rangeOf(it), severity: it.severity, message: it.message, renderMessage: renderer(it) }))));
    },

    /**
     * @param {CodeMark[]} lines
     * @param {Run["violations"]} violations
     * @param {boolean} scrolls
     */
    mark(lines, violations, scrolls) {
      const latest = new Map(lines.map((mark) => [Number(mark.key), mark]));
      const ranges = [...latest].map(([line, { kind, label }]) => Decoration.line({ class: kind, attributes: { "data-mark": label } }).range(lineAt(line).from));
      for (const violation of violations) {
        const { from, to } = lineAt(violation.line?.[1] ?? 1);
        // Were it to hang on the end of its own line, End would go past it.
        const [side, at] = to < view.state.doc.length ? [-1, to + 1] : [1, to];
        ranges.push(Decoration.line({ class: "wrong" }).range(from), Decoration.widget({ widget: new Explanation(violation), block: true, side }).range(at));
      }
      view.dispatch({ effects: setMarks.of(Decoration.set(ranges, true)) });
      const here = lines.find((it) => it.kind === "here");
      if (!here || !scrolls) return;
      // The editor's own scrolling would move the page too.
      view.requestMeasure({
        read: () => ({ block: view.lineBlockAt(lineAt(Number(here.key)).from), top: view.scrollDOM.scrollTop, height: view.scrollDOM.clientHeight }),
        write({ block, top, height }) {
          const wanted = Math.min(Math.max(top, block.bottom + height / 6 - height), block.top - height / 6);
          if (wanted !== top) view.scrollDOM.scrollTop = wanted;
        },
      });
    },
  };
}
