import { common, createLowlight } from "lowlight";
import { serve } from "../workers";

/** Each line, as runs of text with their class names. */
export type Highlighted = [text: string, classes: string][][];

const lowlight = createLowlight(common);
type Tree = ReturnType<typeof lowlight.highlight>["children"];

serve(({ content, names }: { content: string; names: string[] }): Highlighted => {
  const language = names.find((name) => lowlight.registered(name)) ?? "plaintext";
  const lines: Highlighted = [[]];
  const walk = (nodes: Tree, classes: string) => {
    for (const node of nodes) {
      if (node.type === "element")
        walk(node.children, (node.properties.className as string[]).join(" "));
      if (node.type !== "text") continue;
      node.value.split("\n").forEach((text, at) => {
        if (at) lines.push([]);
        if (text) lines.at(-1)!.push([text, classes]);
      });
    }
  };
  walk(lowlight.highlight(language, content).children, "");
  return lines;
});
