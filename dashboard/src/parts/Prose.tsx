/** Text from the project or a model. Its HTML stays text, and no image of it is loaded. */

import type { MarkedToken, Token } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Answers } from "../answers";
import { linkTo, linkWith } from "../route";
import { useWorker } from "../workers";
import { tokensOf } from "./markdown";

// Markdown's lexer is slow on some long texts, which a worker therefore reads.
const MAX_CHARACTERS_READ_AT_ONCE = 8000;
// In talk about code, these are names and not bold words.
const SPECIAL_NAME =
  /^__(init|main|name|all|new|call|file|doc|dict|class|slots|str|repr|eq|hash|len|iter|next|a?enter|a?exit|[gs]et(attr|item)?|future|version|pycache|proto|tests)__$/;
const CITATION = /([\p{L}\d_./@+-]+:\d+(?:[-–]\d+)?)/u;
let worker: Worker | undefined;

export function Plain({ text }: { text: string }) {
  const parts = text.split(/`+([^`\n]+)`+/);
  return <p class="plain">{parts.map((part, at) => (at % 2 ? <code>{part}</code> : part))}</p>;
}

interface Props {
  text: string;
  /** In a wiki, the node for each `[[target]]` and each path that the page links to. */
  links?: Map<string, string>;
  citations?: Answers["citations"];
}

export function Markdown(props: Props) {
  return props.text.length > MAX_CHARACTERS_READ_AT_ONCE ? <Long {...props} /> : <Short {...props} />;
}

function Short(props: Props) {
  return <Rendered {...props} tokens={useMemo(() => tokensOf(props.text), [props.text])} />;
}

function Long(props: Props) {
  worker ??= new Worker(new URL("./markdown.worker.ts", import.meta.url), { type: "module" });
  const done = useWorker<string, Token[]>(worker, props.text, (text) => text);
  const tokens = done?.subject === props.text && done.output;
  return tokens ? <Rendered {...props} tokens={tokens} /> : <p class="plain">{props.text}</p>;
}

function withoutEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, "text/html").body.textContent!,
  );
}

/** The path in an address, as the wiki's linker reads it. */
function pathIn(address: string): string {
  const path = withoutEntities(address).split(/[#?]/)[0];
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function Rendered({ tokens, links, citations }: Props & { tokens: Token[] }) {
  const cited = (words: string) =>
    words.split(CITATION).map((part, at) => {
      if (at % 2 === 0) return part;
      const [written, span] = part.replace(/^\.\//, "").split(":");
      const found = citations?.find(
        ({ path, lines }) => `/${path}`.endsWith(`/${written}`) && lines[0] === parseInt(span),
      );
      if (!found) return part;
      return <a href={linkWith({ file: found.path, lines: span.replace("–", "-") })}>{part}</a>;
    });
  const linked = (address: string, label: ComponentChildren) => {
    if (/^(https?:\/\/|mailto:)/i.test(address))
      return (
        <a href={withoutEntities(address)} title={address} target="_blank" rel="noreferrer">
          {label}
        </a>
      );
    const id = links?.get(pathIn(address));
    return id ? <a href={linkTo({ at: id })}>{label}</a> : <span title={address}>{label}</span>;
  };
  const wikilink = (inside: string) => {
    const [target, label = target] = inside.split(/\\?\|/);
    const id = links?.get(`[[${target.trim()}]]`);
    return id ? <a href={linkTo({ at: id })}>{label}</a> : label;
  };
  const all = (each: Token[] = []): ComponentChildren =>
    each.map((token) =>
      token.type !== "wikilink" ? one(token as MarkedToken) : links ? wikilink(token.text) : token.raw,
    );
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
        return <code>{cited(token.text)}</code>;
      case "strong":
        return SPECIAL_NAME.test(token.raw) ? token.raw : <strong>{all(token.tokens)}</strong>;
      case "em":
        return <em>{all(token.tokens)}</em>;
      case "del":
        return <del>{all(token.tokens)}</del>;
      case "link":
        return linked(token.href, all(token.tokens));
      case "image":
        return linked(token.href, <i class="image">{withoutEntities(token.text) || token.href}</i>);
      case "html":
        return /^<br\s*\/?>$/i.test(token.raw) ? <br /> : token.raw.replace(/<!--.*?-->/gs, "");
      case "def":
        return null;
      case "text":
        return token.tokens ? all(token.tokens) : cited(withoutEntities(token.raw));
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
