import { useAnswer } from "../api";
import { NodeLink } from "../parts/lists";
import { Notice } from "../parts/Notice";
import { linkTo } from "../route";
import { t } from "../words";

/** In the place of something that the graph no longer has, the way to what is left near it. */
export function Lost({ id, reason }: { id?: string; reason: string }) {
  const { answer: nearby } = useAnswer("nearby", { id });
  return (
    <Notice title={t("This view could not be drawn")} text={reason}>
      <span class="ways">
        {nearby?.map((each) => <NodeLink node={each} />)}
        <a href={linkTo({})}>{t("Go to the overview")}</a>
      </span>
    </Notice>
  );
}
