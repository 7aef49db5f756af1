import type { ComponentChildren } from "preact";
import { Plain } from "./Prose";

/** What stands in the place of a view that has nothing to show. */
export function Notice({
  title,
  text,
  children,
}: {
  title: string;
  text?: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="notice" role="status">
      <h2>{title}</h2>
      {text && <Plain text={text} />}
      {children && <p>{children}</p>}
    </div>
  );
}
