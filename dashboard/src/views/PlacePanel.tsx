/** All that is known about the project, a layer, a folder or a node. */

import type { About, Details, Facts } from "../answers";
import { useAnswer } from "../api";
import { Caveats, Heading, Nodes, Section, useLimit } from "../parts/lists";
import { Markdown, Plain } from "../parts/Prose";
import { NodeExcerpt, sourceLink } from "../parts/Source";
import { linkTo } from "../route";
import { contents, counted, dated, nameOf, t, term } from "../words";

const FIRST_RELATIONS = ["callers", "calls"];

interface Props {
  details: Details;
  facts: Facts;
  hide?: string;
  showsChanges: boolean;
  overlay?: string;
  /** Slow questions wait until the drawing has its answer. */
  isDrawn: boolean;
}

export function PlacePanel({ details, facts, hide, showsChanges, overlay, isDrawn }: Props) {
  const { id, kind, node, path } = details;
  const isCode = kind === "function" || kind === "class";
  const showsTests = facts.hasTests && !hide?.split(",").includes("tests");
  const outline = Object.keys(details.holds).length > 0 && (
    <Outline id={id} hide={hide} isWiki={facts.isWiki} isLast={!node} />
  );
  return (
    <>
      <Heading
        kind={kind === "project" ? "logo" : kind}
        caption={term(kind)}
        name={nameOf(details)}
      />
      {node && path && (
        <a class="path" href={sourceLink(path, node.lines && id)}>
          {path}
          {node.lines && isCode && `:${node.lines.join("–")}`}
        </a>
      )}
      {details.summary && !node?.content && <Plain text={details.summary} />}
      {node ? (
        <Provenance node={node} />
      ) : kind === "project" ? (
        <Project facts={facts} />
      ) : (
        <p class="aside">{contents(details.holds).join(", ")}</p>
      )}
      {showsChanges && <Changes id={id} />}
      {overlay && <Findings key={overlay} id={id} overlay={overlay} />}
      {node?.content &&
        (facts.isWiki ? <Page id={id} start={node.content} /> : <Markdown text={node.content} />)}
      {node?.content && path && (
        <a class="more" href={sourceLink(path)}>
          {t("Open the file")}
        </a>
      )}
      {node?.languageNotes && (
        <Section title={t("Language notes")}>
          <Plain text={node.languageNotes} />
        </Section>
      )}
      {node && <Claims id={id} path={path} />}
      {kind !== "function" && outline}
      {node && path && !facts.isWiki && <NodeExcerpt id={id} path={path} node={node} />}
      {kind === "function" && outline}
      {node && <Relations id={id} hide={hide} />}
      {isCode && showsTests && isDrawn && <Tests id={id} />}
      {node && (
        <p class="actions">
          <a class="button" href={linkTo({ view: "path", from: id })}>
            {t("Find a path from here")}
          </a>
        </p>
      )}
    </>
  );
}

function Project({ facts }: { facts: Facts }) {
  const { project } = facts;
  const sizes = Object.entries(facts.nodeTypes)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3);
  const edges = Object.values(facts.edgeTypes).reduce((a, b) => a + b, 0);
  const commit = /[^0]/.test(project.gitCommitHash) && ` · ${project.gitCommitHash.slice(0, 7)}`;
  return (
    <>
      <ul class="figures">
        {[...sizes, ["link", edges] as const].map(([kind, count]) => {
          const [number, ...noun] = counted(count, kind).split(" ");
          return (
            <li>
              <b>{number}</b> {noun.join(" ")}
            </li>
          );
        })}
      </ul>
      <ul class="chips">
        {[...project.languages, ...project.frameworks].map((each) => (
          <li>{each}</li>
        ))}
      </ul>
      <p class="aside">
        {t("Analysed {0}", dated(project.analyzedAt))}
        {commit}
      </p>
      {!facts.hasLayers && !facts.isWiki && (
        <p class="aside">{t("This graph has no layers, so it is shown by folder.")}</p>
      )}
      {facts.tour.length > 0 && (
        <p class="actions">
          <a class="button primary" href={linkTo({ view: "tour" })}>
            {t("Start the tour")}
          </a>
        </p>
      )}
      {!facts.isAnalysedHere && !facts.isWiki && (
        <div class="aside">
          <Plain
            text={t("Only the graph file is shown. The lines of calls need `insight build`.")}
          />
        </div>
      )}
      {!facts.isAnalysedHere && <Repairs />}
    </>
  );
}

function Repairs() {
  const { answer: repairs } = useAnswer("repairs");
  if (!repairs?.total) return null;
  return (
    <details class="repairs">
      <summary>{t("Entries corrected or dropped on loading: {0}", repairs.total)}</summary>
      <ul>
        {repairs.items.map((each) => (
          <li>{each}</li>
        ))}
      </ul>
      {repairs.total > repairs.items.length && (
        <Plain text={t("`insight validate` lists them all.")} />
      )}
    </details>
  );
}

function Provenance({ node }: { node: About }) {
  const origins: Record<string, string> = {
    doc: t("Summary from its documentation"),
    derived: t("Summary derived from its structure"),
    model: t("Summary written by a model"),
  };
  return (
    <ul class="chips">
      <li class="origin">
        {Object.hasOwn(origins, node.summarySource)
          ? origins[node.summarySource]
          : t("Summary of unknown origin")}
      </li>
      {node.summaryIsStale && <li class="stale">{t("Written for earlier code")}</li>}
      {node.freshness === "fresh" && <li class="fresh">{t("Up to date")}</li>}
      {node.freshness === "stale" && <li class="stale">{t("File changed since the build")}</li>}
      {node.tags.map((tag) => (
        <li>{tag}</li>
      ))}
    </ul>
  );
}

function Page({ id, start }: { id: string; start: string }) {
  const { answer: page, error } = useAnswer("page", { id });
  if (page) return <Markdown text={page.content} links={new Map(Object.entries(page.links))} />;
  return error ? <Markdown text={start} /> : null;
}

interface Filtered {
  id: string;
  hide?: string;
}

function Outline({ id, hide, isWiki, isLast }: Filtered & { isWiki: boolean; isLast: boolean }) {
  const [limit, more] = useLimit(500);
  const { answer } = useAnswer("outline", { id, limit, hide });
  if (!answer) return null;
  const isOfLayers = answer.items[0]?.summary !== undefined;
  return (
    <Section
      title={!isOfLayers ? t("Contents") : isWiki ? t("Topics") : t("Layers")}
      total={answer.total}
    >
      <div class={isLast ? "" : "scrolling"}>
        <Nodes nodes={answer.items} />
        {more(answer.items.length, answer.total)}
      </div>
    </Section>
  );
}

function Relations({ id, hide }: Filtered) {
  const [limit, more] = useLimit(8);
  const groups = useAnswer("relations", { id, limit, hide }).answer?.groups ?? [];
  const isLater = (group: { relation: string }) => +!FIRST_RELATIONS.includes(group.relation);
  return groups
    .toSorted((a, b) => isLater(a) - isLater(b))
    .map(({ relation, total, items }) => (
      <Section title={relation === "calls" ? term("callees") : term(relation)} total={total}>
        <Nodes nodes={items} />
        {more(items.length, total)}
      </Section>
    ));
}

function Tests({ id }: { id: string }) {
  const [limit, more] = useLimit(8);
  const { answer: tests } = useAnswer("tests", { id, limit });
  if (!tests) return null;
  return (
    <Section title={t("Tests that may reach it")} total={tests.total}>
      <Nodes nodes={tests.items} />
      {more(tests.items.length, tests.total)}
      {tests.possible > 0 && (
        <p class="aside">
          {t("Other test files that import it, at any distance: {0}", tests.possible)}
        </p>
      )}
    </Section>
  );
}

function Claims({ id, path }: { id: string; path: string }) {
  const [limit, more] = useLimit(4);
  const { answer: claims } = useAnswer("claims", { id, limit });
  if (!claims?.total) return null;
  return (
    <Section title={t("Accepted claims")} total={claims.total}>
      <ul class="claims">
        {claims.items.map((claim) => (
          <li>
            <Plain text={claim.statement} />
            <ul class="chips">
              <li>{term(claim.authority)}</li>
              <li class={claim.freshness}>
                {claim.freshness === "fresh"
                  ? t("Up to date")
                  : t("Stale: {0}", claim.staleBecause)}
              </li>
              <li>
                <a href={sourceLink(path, claim.lineRange)}>
                  {t("lines {0}", claim.lineRange.join("–"))}
                </a>
              </li>
            </ul>
          </li>
        ))}
      </ul>
      {more(claims.items.length, claims.total)}
    </Section>
  );
}

function Findings({ id, overlay }: { id: string; overlay: string }) {
  const [limit, more] = useLimit(8);
  const { answer: found } = useAnswer("findings", { id, overlay, limit });
  if (!found) return null;
  const titles: Record<string, string> = {
    hotspots: t("Among the hottest files"),
    unused: t("Unused code"),
    violations: t("Rule violations"),
  };
  return (
    <Section title={titles[overlay]} total={found.problem ? undefined : found.total}>
      {found.problem && <p class="caution">{found.problem}</p>}
      <Nodes nodes={found.items} />
      {more(found.items.length, found.total)}
      <Caveats {...found} />
    </Section>
  );
}

function Changes({ id }: { id: string }) {
  const [limit, more] = useLimit(8);
  const { answer } = useAnswer("changes", { id, limit });
  if (!answer) return null;
  const lists = [
    [answer.base ? t("Changed since {0}", answer.base) : t("Changed"), answer.changed],
    [t("Removed"), answer.removed],
    [t("Affected"), answer.affected],
  ] as const;
  const shown = lists.filter(([, list]) => list.total || list !== answer.removed);
  return shown.map(([title, { total, items }]) => (
    <Section title={title} total={total}>
      <Nodes nodes={items} />
      {more(items.length, total)}
    </Section>
  ));
}
