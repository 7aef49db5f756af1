/** The star map of conversations, beside the summary and turns of one of them. */

import { useState } from "preact/hooks";
import type { Conversation } from "../answers";
import { useAnswer } from "../api";
import { Heading, NodeLink, Section } from "../parts/lists";
import { Notice } from "../parts/Notice";
import { Markdown, Plain } from "../parts/Prose";
import { Screen } from "../parts/Screen";
import { linkTo, type Route } from "../route";
import { counted, dated, t } from "../words";
import { StarMap } from "./StarMap";
import { inTreeOrder } from "./stars";

const RECORDS_AT_A_TIME = 40;
const linkIn = (at?: string) => linkTo({ view: "conversations", at });

export function ConversationsView({ route }: { route: Route }) {
  const { answer, error } = useAnswer("conversations");
  const [showsLabels, setShowsLabels] = useState(true);
  if (error) return <Notice title={t("This view could not be drawn")} text={error} />;
  if (!answer) return null;
  const { conversations, current } = answer;
  if (!conversations.length)
    return (
      <Notice
        title={t("There are no conversations yet")}
        text={t("Start one with `insight chat`.")}
      />
    );
  const chosen = conversations.find((each) => each.id === route.at);
  const trail = [{ name: t("Conversations"), href: linkIn() }];
  if (chosen) trail.push({ name: chosen.label, href: linkIn(chosen.id) });
  return (
    <Screen
      trail={trail}
      tools={
        <button aria-pressed={showsLabels} onClick={() => setShowsLabels(!showsLabels)}>
          {t("Labels")}
        </button>
      }
      panel={
        route.at ? (
          <Transcript key={route.at} id={route.at} />
        ) : (
          <Branches conversations={conversations} current={current} />
        )
      }
    >
      <StarMap conversations={conversations} chosen={route.at} showsLabels={showsLabels} />
    </Screen>
  );
}

function Branches({
  conversations,
  current,
}: {
  conversations: Conversation[];
  current: string | null;
}) {
  return (
    <>
      <Heading
        kind="conversation"
        caption={counted(conversations.length, "conversation")}
        name={t("Conversations")}
      />
      <ul class="rows">
        {inTreeOrder(conversations).map((each) => (
          <li style={{ "--depth": Math.min(each.depth, 6) }}>
            <NodeLink
              node={{ id: each.id, kind: "conversation", name: each.label, path: "" }}
              href={linkIn(each.id)}
            />
            <small>
              {each.id === current && `${t("current")} · `}
              {counted(each.turnCount, "turn")}
            </small>
            {each.excerpt && <p>{each.excerpt}</p>}
          </li>
        ))}
      </ul>
    </>
  );
}

function Transcript({ id }: { id: string }) {
  const { answer, error } = useAnswer("conversation", { id });
  const { answer: citations } = useAnswer("citations", { id });
  const [shown, setShown] = useState(RECORDS_AT_A_TIME);
  if (!answer) return error ? <Plain text={error} /> : null;
  const { conversation, summary, scope, records, damagedLines } = answer;
  const speakers = { user: t("You"), assistant: t("Assistant"), system: t("System") };
  return (
    <>
      <Heading
        kind="conversation"
        caption={counted(conversation.turnCount, "turn")}
        name={conversation.label}
      />
      <ul class="chips">
        <li>{t("Last active {0}", dated(conversation.lastActiveAt))}</li>
        {conversation.status === "archived" && <li class="stale">{t("Archived")}</li>}
        {damagedLines.length > 0 && (
          <li class="stale">{t("Unreadable lines in its record: {0}", damagedLines.join(", "))}</li>
        )}
      </ul>
      <Section title={t("Summary")}>
        <Markdown text={summary || t("No summary yet.")} />
      </Section>
      {scope && (
        <Section title={t("Scope")}>
          <Markdown text={scope} />
        </Section>
      )}
      <Section title={t("Turns")}>
        {records.length > shown && (
          <button class="more" onClick={() => setShown(shown + RECORDS_AT_A_TIME)}>
            {t("{0} more", Math.min(RECORDS_AT_A_TIME, records.length - shown))}
          </button>
        )}
        <ol class="turns">
          {records.slice(-shown).map(({ role, content }) => (
            <li class={role}>
              <b>{speakers[role]}</b>
              {role === "assistant" ? (
                <Markdown text={content} citations={citations} />
              ) : (
                <Plain text={content} />
              )}
            </li>
          ))}
        </ol>
      </Section>
    </>
  );
}
