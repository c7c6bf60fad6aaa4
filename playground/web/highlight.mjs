// Colours SPARC assembly and m4, a line at a time.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const M4 = /^(define|undefine|include|ifdef|ifelse|eval|incr|decr|divert|changequote|changecom|pushdef|popdef)(?=\()/;

const sparc = StreamLanguage.define({
  startState: () => ({ isInComment: false, hasOperation: false }),
  token(stream, state) {
    if (stream.sol()) state.hasOperation = false;
    if (state.isInComment || stream.match("/*")) {
      state.isInComment = !stream.match(/^.*?\*\//);
      if (state.isInComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.eatSpace()) return null;
    if (stream.match(/^(!|dnl\b).*/) || (stream.sol() && stream.match(/^#.*/))) return "comment";
    if (stream.match(/^"(\\.|[^"\\])*"?/) || stream.match(/^'(\\.|[^'\\])'/)) return "string";
    if (stream.match(/^%\w+/)) return "variableName";
    if (!state.hasOperation && stream.match(/^[\w.$]+\s*[:=]/)) return "labelName";
    if (stream.match(/^\d[\w.]*/)) return "number";
    const isFirst = !state.hasOperation;
    state.hasOperation = true;
    if (stream.match(M4) || (isFirst && stream.match(/^\.\w+/))) return "meta";
    if (isFirst && stream.match(/^\w+(,(a|pt|pn)\b)*/)) return "keyword";
    if (!stream.match(/^[\w.$]+/) && stream.next() === ";") state.hasOperation = false;
    return null;
  },
  languageData: { commentTokens: { line: "!" } },
});

const classes = /** @type {const} */ (["comment", "string", "variableName", "labelName", "number", "meta", "keyword"]);

export const highlighting = [sparc, syntaxHighlighting(HighlightStyle.define(classes.map((name) => ({ tag: tags[name], class: `token-${name}` }))))];
