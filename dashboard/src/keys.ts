import { useLayoutEffect } from "preact/hooks";

/** Single keys that act anywhere on the page but in a text field. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const act = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).matches("input[type=search], textarea, select");
      const action = actions[event.key];
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  });
}
