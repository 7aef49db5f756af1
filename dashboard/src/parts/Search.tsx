/** A field that suggests nodes as someone types. */

import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Label } from "../answers";
import { useAnswer } from "../api";
import { useKeys } from "../keys";
import { t } from "../words";
import { Icon } from "./Icon";

const PAUSE_MS = 70;
const LONGEST_NAME = 200;
// So many words are more likely a message than a name.
const WORDS_OF_A_PHRASE = 3;

interface Props {
  label: string;
  /** What the field shows while nothing is being typed. */
  value?: string;
  shortcut?: string;
  onPick: (node: Label) => void;
  /** With this, it also offers a search of the whole text, and takes a pasted report. */
  onText?: (text: string) => void;
}

export function Search({ label, value = "", shortcut, onPick, onText }: Props) {
  const id = useId();
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string>();
  const [settled, setSettled] = useState("");
  const [active, setActive] = useState(0);
  const [isEntered, setEntered] = useState(false);
  const text = typed?.trim() ?? "";
  const question = settled ? { text: settled.slice(0, LONGEST_NAME) } : null;
  const { answer, error, isPending } = useAnswer("search", question);
  const nodes = (text && answer?.results) || [];
  const offer = text && onText ? [null] : [];
  const isPhrase = text.split(/\s+/).length >= WORDS_OF_A_PHRASE;
  /** Null is the offer to search the whole text. */
  const results = isPhrase ? [...offer, ...nodes] : [...nodes, ...offer];
  const isBehind = isPending || settled !== text;
  useKeys(shortcut ? { [shortcut]: () => field.current!.focus() } : {});
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), text ? PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [text]);
  useEffect(
    () => document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" }),
    [active],
  );

  const pick = (node: Label | null, whole = text) => {
    field.current!.blur();
    if (node) onPick(node);
    else onText?.(whole);
  };
  // The field would join a report's lines, and its frames would be lost.
  const onPaste = (event: ClipboardEvent) => {
    const pasted = event.clipboardData?.getData("text").trim() ?? "";
    if (!onText || !pasted.includes("\n")) return;
    event.preventDefault();
    pick(null, pasted);
  };
  // Enter may come before the answer to the last letters.
  useEffect(() => {
    if (!isEntered || isBehind) return;
    setEntered(false);
    if (active < results.length) pick(results[active]);
  }, [isEntered, isBehind]);

  const onKeyDown = (event: KeyboardEvent) => {
    const move = (by: number) => setActive((active + by + results.length) % results.length || 0);
    const action = {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      Enter: () => setEntered(true),
      Escape: () => field.current!.blur(),
    }[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        role="combobox"
        list={undefined}
        aria-label={label}
        aria-expanded={results.length > 0}
        aria-controls={id}
        aria-activedescendant={results.length ? `${id}-${active}` : undefined}
        placeholder={label}
        autocomplete="off"
        spellcheck={false}
        value={typed ?? value}
        onInput={(event) => (setTyped(event.currentTarget.value), setActive(0), setEntered(false))}
        onFocus={(event) => event.currentTarget.select()}
        onBlur={() => setTyped(undefined)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      {shortcut && !text && <kbd>{shortcut}</kbd>}
      {text && (answer || error) && (
        <ul
          class="popover"
          id={id}
          role="listbox"
          aria-busy={isBehind}
          onMouseDown={(event) => event.preventDefault()}
        >
          {results.map((node, at) => (
            <li
              id={`${id}-${at}`}
              role="option"
              aria-selected={at === active}
              onClick={() => pick(node)}
            >
              <Icon name={node?.kind ?? "search"} />
              <b>{node?.name ?? t("Search the whole text")}</b>
              {node && node.path !== node.name && <small>{node.path}</small>}
              <span>{node?.summary ?? text}</span>
            </li>
          ))}
          {!nodes.length && <li class="empty">{error ?? t("No name matches.")}</li>}
        </ul>
      )}
    </div>
  );
}
