/** Markdown's tokens, with wikilinks among them. */

import { Marked, type Token } from "marked";

const WIKILINK = /^!?\[\[([^[\]\n]{1,500})\]\](?!\()/;

const marked = new Marked({
  extensions: [
    {
      name: "wikilink",
      level: "inline",
      start: (source) => source.match(/!?\[\[/)?.index,
      tokenizer(source) {
        const [raw, text] = source.match(WIKILINK) ?? [];
        return raw ? { type: "wikilink", raw, text } : undefined;
      },
    },
  ],
});

export function tokensOf(text: string): Token[] {
  return marked.lexer(text);
}
