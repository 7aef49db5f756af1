/** Text from the project or a model. It never becomes markup, an image or a link to elsewhere. */

import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { linkTo } from "../route";

// Markdown's lexer is slow on some long texts, which are therefore shown as they were typed.
const MAX_MARKDOWN_CHARACTERS = 8000;

export function Plain({ text }: { text: string }) {
  const parts = text.split(/`+([^`\n]+)`+/);
  return <p class="plain">{parts.map((part, at) => (at % 2 ? <code>{part}</code> : part))}</p>;
}

/** `wikilinks` gives the node for each target of `[[target]]`, in lower case. */
export function Markdown({ text, wikilinks }: { text: string; wikilinks?: Map<string, string> }) {
  const tokens = useMemo(() => text.length <= MAX_MARKDOWN_CHARACTERS && Lexer.lex(text), [text]);
  if (!tokens) return <p class="plain">{text}</p>;

  const linked = (words: string) =>
    words.split(/\[\[([^[\]\n]+)\]\]/).map((part, at) => {
      if (at % 2 === 0) return part;
      const [target, label = target] = part.split("|");
      const id = wikilinks?.get(target.split("#")[0].trim().toLowerCase());
      return id ? <a href={linkTo({ at: id })}>{label}</a> : wikilinks ? label : `[[${part}]]`;
    });
  const all = (each: Token[] = []) => (each as MarkedToken[]).map(one);
  const one = (token: MarkedToken): ComponentChildren => {
    switch (token.type) {
      case "heading":
        return <h4>{all(token.tokens)}</h4>;
      case "paragraph":
        return <p>{all(token.tokens)}</p>;
      case "blockquote":
        return <blockquote>{all(token.tokens)}</blockquote>;
      case "list": {
        const items = token.items.map((item) => <li>{all(item.tokens)}</li>);
        return token.ordered ? <ol start={+token.start}>{items}</ol> : <ul>{items}</ul>;
      }
      case "table":
        return (
          <table>
            <tr>
              {token.header.map((cell) => (
                <th>{all(cell.tokens)}</th>
              ))}
            </tr>
            {token.rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td>{all(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </table>
        );
      case "code":
        return <pre>{token.text}</pre>;
      case "codespan":
        return <code>{token.text}</code>;
      case "strong":
        // In talk about code, `__init__` is a name.
        return token.raw.startsWith("_") ? token.raw : <strong>{all(token.tokens)}</strong>;
      case "em":
        return <em>{all(token.tokens)}</em>;
      case "link": {
        const stem = token.href.match(/^(?:[^:#]*\/)?([^:#/]+?)(?:\.md)?(?:#|$)/)?.[1];
        const id = wikilinks?.get(stem?.toLowerCase() ?? "");
        return id ? (
          <a href={linkTo({ at: id })}>{all(token.tokens)}</a>
        ) : (
          <span title={token.href}>{all(token.tokens)}</span>
        );
      }
      case "text":
        return token.tokens ? all(token.tokens) : linked(token.raw);
      case "escape":
        return token.text;
      case "hr":
        return <hr />;
      case "br":
        return <br />;
      default:
        return token.raw;
    }
  };
  return <div class="markdown">{all(tokens)}</div>;
}
